//! The few words and class names that the merge knows. Structure decides first; these break ties.
//!
//! Labels and names that let the merge drop something have narrow lists of their own. The rules' vocabulary describes
//! controls, and in a cell its "Forward", "Final" and "Processing" are data.

use crate::dom::Element;
use crate::rules::{Rules, Sense};

/// Whether one of `words`, which are separated by `|`, is `text`.
pub fn among(words: &str, text: &str) -> bool {
    words.split('|').any(|word| word == text)
}

fn bare(text: &str) -> String {
    text.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase()
}

/// "Next", "« Previous page" and the like.
pub fn is_pager_label(text: &str) -> bool {
    const LABELS: &str = "next|prev|previous|first|last|older|newer|next page|previous page|first page|last page|\
        older posts|newer posts|older entries|newer entries|suivant|suivante|précédent|précédente|page suivante|\
        page précédente|weiter|zurück|nächste|vorherige|nächste seite|vorherige seite|siguiente|anterior|próximo|\
        próxima|seguinte|successivo|successiva|precedente|avanti|indietro|volgende|vorige|następna|poprzednia|nästa|\
        föregående|далее|назад|вперёд|следующая|предыдущая|次へ|前へ|次のページ|前のページ|下一页|上一页|下一頁|上一頁|\
        다음|이전|التالي|السابق";
    text.len() <= 32 && among(LABELS, &bare(text))
}

/// "Loading…", but not "Loading dock".
pub fn is_loading_label(text: &str) -> bool {
    const LABELS: &str = "loading|loading more|please wait|fetching|chargement|chargement en cours|laden|lädt|\
        wird geladen|cargando|carregando|caricamento|ładowanie|laddar|загрузка|読み込み中|加载中|載入中|로딩 중|جار التحميل";
    if text.len() > 48 {
        return false;
    }
    let label = bare(text);
    let trails_off = text.ends_with('…') || text.ends_with("...");
    LABELS.split('|').any(|word| label == word || trails_off && label.starts_with(word))
}

pub fn mentions_page(text: &str) -> bool {
    Rules::default().read(text).has(Sense::PAGE)
}

/// Whether one of a notice's texts is "No results" or "No orders found", and none speaks of a failure or an account.
pub fn says_no_results(texts: &[String]) -> bool {
    let readings: Vec<_> = texts.iter().map(|text| Rules::default().read(text)).collect();
    let is_refusal = |text: &String| ["error", "permission", "access"].iter().any(|word| bare(text).contains(word));
    readings.iter().any(|words| words.has(Sense::END) || words.first.has(Sense::NO) && words.has(Sense::ITEMS))
        && !readings.iter().any(|words| words.has(Sense::FAILED | Sense::PROMO))
        && !texts.iter().any(is_refusal)
}

/// Whether its class, id or ARIA description holds one of `parts`, in any letter case.
fn is_named(element: &Element, parts: &[&str]) -> bool {
    let names = element.attrs.iter().filter(|(name, _)| matches!(&**name, "class" | "id" | "aria-roledescription"));
    names.map(|(_, value)| value.to_ascii_lowercase()).any(|value| parts.iter().any(|part| value.contains(part)))
}

pub fn is_named_pager(element: &Element) -> bool {
    is_named(element, &["pagination", "paginator", "pager", "paging", "page-numbers", "page-links", "nav-links"])
        || element.attr("aria-label").is_some_and(|label| label.to_ascii_lowercase().contains("pagination"))
}

pub fn is_named_spinner(element: &Element) -> bool {
    is_named(element, &["skeleton", "spinner", "shimmer"])
        || element.has_token("class", "loader")
        || element.has_token("role", "progressbar") && element.attr("aria-valuenow").is_none()
}

pub fn is_named_carousel(element: &Element) -> bool {
    is_named(element, &["carousel", "swiper", "slick", "slide", "marquee"])
}

pub fn is_named_sidebar(element: &Element) -> bool {
    element.has_token("class", "sidebar") || element.has_token("id", "sidebar")
}
