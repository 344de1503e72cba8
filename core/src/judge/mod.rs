//! What a control means, decided apart from any DOM.

mod element;

pub use element::Element;
