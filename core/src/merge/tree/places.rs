//! What a row's attributes and the agent's measurements say about where it stands in its list.

use crate::dom::Element;

/// An index that the page vouches for.
pub const DECLARED: usize = 0;
/// An index that may only number the slots of a pool.
pub const COUNTED: usize = 1;
/// Pixels, from the row's own style.
pub const STYLED: usize = 2;
/// Pixels, as the agent measured them.
pub const MEASURED: usize = 3;

/// The offset that the agent gives a sticky row, as in `survey.js`.
const STUCK: i32 = i32::MIN;

#[derive(Clone, Copy, Default)]
pub struct Places {
    /// Its position on each scale that gives one, best scale first.
    pub on: [Option<i32>; 4],
    /// How far its own style sets it from the side.
    pub across: Option<i32>,
    /// It follows the screen, as the heading of a group does, so where it is says nothing of where it belongs.
    pub is_sticky: bool,
}

impl Places {
    pub fn of(element: &Element, measured: Option<i32>) -> Self {
        let mut places = Self { on: [None, None, None, measured], across: None, is_sticky: measured == Some(STUCK) };
        for (name, value) in &element.attrs {
            let on = &mut places.on;
            match name.as_str() {
                "aria-colindex" => on[DECLARED] = value.parse().ok(),
                "aria-rowindex" | "row-index" => on[DECLARED] = on[DECLARED].or(value.parse().ok()),
                "aria-posinset" | "data-item-index" => on[COUNTED] = value.parse().ok(),
                "data-index" | "data-row-index" | "data-rowindex" => on[COUNTED] = on[COUNTED].or(value.parse().ok()),
                "style" => places.read_style(value),
                _ => {}
            }
        }
        places
    }

    fn read_style(&mut self, style: &str) {
        let number = |text: &str, unit: &str| Some(text.trim().split_once(unit)?.0.parse::<f32>().ok()?.round() as i32);
        let rules = || style.split(';').filter_map(|rule| rule.split_once(':'));
        let value = |property: &str| rules().find(|(name, _)| name.trim() == property).map(|(_, value)| value.trim());
        let shift = |along: &str, argument: usize| {
            let transform = value("transform")?;
            let both = || ["translate(", "translate3d("].iter().find_map(|name| transform.split_once(name));
            match transform.split_once(along) {
                Some((_, distance)) => number(distance, "px"),
                None => number(both()?.1.split(',').nth(argument)?, "px"),
            }
        };
        let side = value("left").or_else(|| value("right"));
        self.on[STYLED] = shift("translateY(", 1).or_else(|| number(value("top")?, "px"));
        self.across = shift("translateX(", 0)
            .filter(|&shift| shift != 0)
            .or_else(|| side.map_or(Some(0), |side| number(side, "px").or_else(|| number(side, "%"))));
        self.is_sticky |= value("position") == Some("sticky");
    }

    pub fn is_measured(self) -> bool {
        self.on[MEASURED].is_some()
    }

    /// A pooled row that waits far off screen, still showing what it last held.
    pub fn is_parked(self) -> bool {
        self.on[STYLED].is_some_and(|offset| (-10_000..=-9_999).contains(&offset))
    }
}
