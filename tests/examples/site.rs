//! Serves the fixture site until standard input ends, after printing the URL of a page (`demo.html` unless named).

use std::{env, io};

fn main() -> io::Result<()> {
    let site = domloader_tests::Site::new();
    println!("{}", site.url(&env::args().nth(1).unwrap_or("demo.html".into())));
    io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
}
