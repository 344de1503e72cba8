//! Lazy pictures that a sweep passed by. A loader that has many in flight ignores scrolling until they have come.

use domloader_core::markup::Element;
use domloader_core::patience::GRACE_MS;
use web_sys::ScrollLogicalPosition;

use super::step::{Scrolling, step};
use crate::page::Page;
use crate::page::element::Live;
use crate::page::waits::Depth;
use crate::runtime::executor::sleep;
use crate::runtime::glue;

const WAITING: &str = "img:is([data-src], [data-original], [data-lazy-src]):is(:not([src]), [src=''], [src^='data:'])";
/// Visits in vain after which the rest are taken to wait for something other than scrolling.
const MAX_VAIN_VISITS: u32 = 2;

pub async fn revisit(page: &mut Page, memory: &mut Scrolling) {
    let is_waiting = |picture: &Live| picture.matches(WAITING) && picture.is_visible();
    let mut vain_visits = 0;
    for picture in Live::query(WAITING) {
        if vain_visits < MAX_VAIN_VISITS && is_waiting(&picture) {
            wait_while(GRACE_MS, &glue::has_pictures_in_flight).await;
            step(page, memory, Depth::Thorough, true, &|| picture.scroll_into_view(ScrollLogicalPosition::Center))
                .await;
            // A late tracker does not see the loader's throttle.
            wait_while(page.brief.tuning.quiet_ms / 2, &|| is_waiting(&picture)).await;
            vain_visits += u32::from(is_waiting(&picture));
        }
    }
}

async fn wait_while(at_most_ms: u32, holds: &dyn Fn() -> bool) {
    let end = glue::now() + f64::from(at_most_ms);
    while holds() && glue::now() < end {
        sleep(10.0).await;
    }
}
