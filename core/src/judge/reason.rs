//! Why a control is not pressed.

use crate::outcome::Kind;

/// Why a control is passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It would be a trigger if it were enabled.
    Disabled,
    AlreadyOpen,
    Harmful,
    Menu,
    Navigation,
    Filter,
    Carousel,
    Calendar,
    Wizard,
    Form,
    OtherPage,
    NotNext,
    /// It is the way to the start of a list that has opened in its middle or at its end.
    FirstPage,
    Teasers,
    Jump,
    Ordinary,
}

impl Reason {
    pub fn text(self) -> &'static str {
        match self {
            Self::Disabled => "it is disabled",
            Self::AlreadyOpen => "it is already open",
            Self::Harmful => "it may buy, delete, send or sign out",
            Self::Menu => "it opens a menu or a dialog",
            Self::Navigation => "it belongs to the site's navigation",
            Self::Filter => "it sorts, filters or picks a value",
            Self::Carousel => "it turns a carousel",
            Self::Calendar => "it turns a calendar",
            Self::Wizard => "it is a step of a form",
            Self::Form => "it submits a form",
            Self::OtherPage => "it leads to another page, not to more of this one",
            Self::NotNext => "it does not lead to the next page",
            Self::FirstPage => "it leads to the first page",
            Self::Teasers => "it brings teasers for other pages",
            Self::Jump => "it only moves to another part of the page",
            Self::Ordinary => "nothing says that it reveals content",
        }
    }
}

/// One kind's opinion: none if the control does not look like that kind, else whether to press it.
pub(super) type Opinion = Option<Result<Kind, Reason>>;
