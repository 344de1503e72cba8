//! One document out of many views of a page.
