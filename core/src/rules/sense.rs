//! What a phrase, or a name in markup or in a request, can mean. `docs/rules.md` explains each.

use std::ops::{BitOr, BitOrAssign};

macro_rules! meanings {
    ($(#[$doc:meta])* $set:ident: $($flag:ident)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $set(pub u64);

        #[allow(dead_code, reason = "the agent reads no rule file, and some meanings only hide others")]
        impl $set {
            /// The keys of a rule file, in upper case and in the order of their bits.
            pub const KEYS: &[&str] = &[$(stringify!($flag)),*];
            meanings!(@flags 1; $($flag)*);

            /// Whether it holds any of these.
            pub fn has(self, any: Self) -> bool {
                self.0 & any.0 != 0
            }
        }

        impl BitOr for $set {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl BitOrAssign for $set {
            fn bitor_assign(&mut self, other: Self) {
                self.0 |= other.0;
            }
        }
    };
    (@flags $bit:expr; $flag:ident $($rest:ident)*) => {
        pub const $flag: Self = Self($bit);
        meanings!(@flags $bit << 1; $($rest)*);
    };
    (@flags $bit:expr;) => {};
}

meanings! {
    /// Meanings of the phrases that a person reads.
    Sense: LOAD_MORE MORE SHOW ALL EXPAND OLDER ITEMS FILLER LESS ELSEWHERE NEXT PREVIOUS LAST PAGE SINGLE STEP
    MENU HARM DESTROY DEED ACCEPT REJECT SAVE CLOSE DECLINE YES NOTED NO ADULT LEAVE COOKIE PRIVACY AGE TERMS PROMO LOADING FAILED
    END
}

meanings! {
    /// Meanings of class names, ids and icon names.
    Mark: MORE NEXT PREVIOUS LAST PAGER ACCORDION TOGGLE TABS TAB PANE ACTIVE OPEN CLOSED DISABLED MENU NAVIGATION FILTER
    CAROUSEL CALENDAR WIZARD CHOICE NEIGHBOUR HARM RIGHT LEFT DOWN CLOSE ACCEPT REJECT DIALOG CONSENT AGE PROMO CHAT
    NOISE UNDERLINE SIDEWAYS CARD NEUTRAL NOTICE BUSY SKELETON LIST PAGER_BOX SPINNER SIDEBAR THREAD SHARE PLAYER
    BOILERPLATE CAPTION
}

meanings! {
    /// Meanings of the names in a request.
    Term: CHANGE EDIT ADJUST STATE VIEW READ ASK SEARCH ACTION DATA PAGING INCIDENTAL MEASURE VENDOR HEARTBEAT
    CONSENT SETTING NEUTRAL
}

meanings! {
    /// Meanings of the phrases in which a page or its API reports on itself. They never count in a control's label.
    Note: OF SHOWN HEDGE UNIT RESULTS TOTAL HAS_MORE IS_LAST CURSOR SIDE_CALL PAGER_LABEL PAGER_NAME PLACEHOLDER
    ROW_STATUS DENIED CHALLENGE REFUSAL PREAMBLE TAIL
}

meanings! {
    /// Meanings of the words in a page's address.
    UrlWord: PAGE NOT_PAGE OFFSET PATH_OFFSET FIRST_ROW CURSOR NOT_CURSOR THING INCIDENTAL SIGN_IN
}

meanings! {
    /// Meanings of the words and names that count only as they are written.
    Literal: CURRENCY JOINER CHALLENGE_ID CAPTCHA_ID CAPTCHA_CLASS CHALLENGE_CODE CHALLENGE_SCRIPT CHALLENGE_FRAME
    CHALLENGE_FORM UNSEEN_CLASS ICON_CLASS LAYOUT_CLASS
}
