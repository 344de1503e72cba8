//! Names a control so that a later visit can find it, and finds one by such a name.

use super::window;
use domloader_core::judge::{self, Control};
use domloader_core::markup;
use domloader_core::markup::walk::selector;
use domloader_core::recipe::{Locate, Target};

use super::element::Live;
use domloader_core::rules::Rules;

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

/// Every control that `target` names, the `nth` first.
pub fn locate(target: &Target, rules: &Rules) -> Vec<Live> {
    if target.by == Locate::Css {
        return Live::query(&target.value);
    }
    let context = markup::Page { url: &window::url(), rules };
    let is_named = |element: &Live| name(element, &judge::describe(element, &context), 0).is_like(target);
    let mut found: Vec<_> = Live::all_controls().into_iter().filter(is_named).collect();
    let nth = target.nth.unwrap_or(0) as usize;
    if nth < found.len() {
        found.swap(0, nth);
    }
    found
}
