//! Names a control so that a later visit can find it, and finds one by such a name.

use domloader_core::judge::{self, Control, Element, Page};
use domloader_core::recipe::{Locate, Target};

use super::controls::Trigger;
use super::element::Live;
use crate::run::Run;

/// Role and name, or for a control without a name, a selector.
pub fn name(element: &Live, control: &Control, nth: u32) -> Target {
    if control.name.is_empty() {
        return Target { by: Locate::Css, value: selector(element), name: None, nth: None, taught: false };
    }
    Target {
        by: Locate::Role,
        value: control.role.clone(),
        name: Some(control.name.clone()),
        nth: Some(nth),
        taught: false,
    }
}

/// The nearest id, and the tags from there down with their positions.
pub fn selector(element: &Live) -> String {
    let is_plain =
        |id: &&str| id.starts_with(|first: char| first.is_ascii_alphabetic()) && id.bytes().all(is_name_byte);
    let mut steps = Vec::new();
    for at in std::iter::once(element.clone()).chain(element.ancestors()).take(8) {
        if let Some(id) = at.attr("id").filter(is_plain) {
            steps.push(format!("#{id}"));
            break;
        }
        let earlier = std::iter::successors(at.previous_sibling(), Live::previous_sibling);
        let position = 1 + earlier.take(200).filter(|sibling| sibling.tag() == at.tag()).count();
        let tag = if at.tag().bytes().all(is_name_byte) { at.tag() } else { "*" };
        steps.push(format!("{tag}:nth-of-type({position})"));
    }
    steps.reverse();
    steps.join(" > ")
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

impl Run {
    pub fn target_of(&self, trigger: &Trigger) -> Target {
        let taught = self.controls.taught_as(&trigger.element).and_then(|kind| self.taught_target(kind));
        taught.unwrap_or_else(|| {
            let earlier = self.controls.judged().iter().take_while(|other| other.element != trigger.element);
            let nth = earlier
                .filter(|other| other.name() == trigger.name() && other.control.role == trigger.control.role)
                .count();
            name(&trigger.element, &trigger.control, nth as u32)
        })
    }

    /// Every control that `target` names, the `nth` first.
    pub fn locate(&self, target: &Target) -> Vec<Live> {
        if target.by == Locate::Css {
            return Live::query(&target.value);
        }
        let url = super::url();
        let page = Page { url: &url, rules: &self.brief.rules };
        let is_named = |element: &Live| name(element, &judge::describe(element, &page), 0).is_like(target);
        let mut found: Vec<_> = Live::all_controls().into_iter().filter(is_named).collect();
        let nth = target.nth.unwrap_or(0) as usize;
        if nth < found.len() {
            found.swap(0, nth);
        }
        found
    }
}
