//! A block is reported as a block, and a challenge that clears by itself is waited out.

use domloader_tests::browse;

#[test]
fn forbidden() {
    browse("blocks/refusal.html?status=403").stopped("blocked").field("status", 403);
}

#[test]
fn too_many_requests() {
    browse("blocks/refusal.html?status=429").stopped("blocked").field("status", 429);
}

#[test]
fn captcha_with_status_200() {
    browse("blocks/captcha.html").stopped("blocked");
}

#[test]
fn challenge_that_never_clears() {
    browse("blocks/challenge.html?forever").stopped("blocked");
}

#[test]
fn challenge_that_clears() {
    browse("blocks/challenge.html")
        .complete()
        .field("status", 200)
        .rows(".item", 1..=30)
        .lacks("Checking your browser");
}

#[test]
fn challenge_with_status_200_that_clears() {
    browse("blocks/challenge.html?status=200").complete().rows(".item", 1..=30);
}

#[test]
fn block_in_the_middle_of_a_pager() {
    browse("keeping/linked-pager.html?broken=3&status=403").stopped("blocked").rows(".item", 1..=20);
}

#[test]
fn article_about_captchas_is_no_block() {
    browse("blocks/article.html").complete().rows(".item", 1..=10);
}
