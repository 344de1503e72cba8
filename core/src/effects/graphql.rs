//! GraphQL says outright whether an operation changes anything.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Operation {
    Query,
    Mutation,
}

/// The most that a document can do; none if it is not GraphQL. `chosen` is the request's `operationName`.
pub fn operation(document: &str, chosen: Option<&str>) -> Option<Operation> {
    let outline = outline(document)?;
    let mut most = None;
    // What stands before a selection set declares it, and a bare one is a query.
    for declaration in outline.split_terminator('{') {
        let mut words = declaration.split_ascii_whitespace();
        let operation = match words.next() {
            None | Some("query" | "subscription") => Operation::Query,
            Some("mutation") => Operation::Mutation,
            Some("fragment") => continue,
            Some(_) => return None,
        };
        if chosen.is_some() && words.next() == chosen {
            return Some(operation);
        }
        most = most.max(Some(operation));
    }
    most
}

/// The document up to its last selection set, without comments and without what stands in brackets.
fn outline(document: &str) -> Option<String> {
    let (mut outline, mut depth) = (String::new(), 0u32);
    let mut letters = document.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '#' => _ = letters.find(|&next| next == '\n'),
            '"' => {
                while let Some(next) = letters.next().filter(|&next| next != '"') {
                    if next == '\\' {
                        letters.next();
                    }
                }
            }
            '{' | '(' => {
                outline.extend((depth == 0).then_some(if letter == '{' { '{' } else { ' ' }));
                depth += 1;
            }
            '}' | ')' => depth = depth.saturating_sub(1),
            _ if depth == 0 => outline.push(letter),
            _ => {}
        }
    }
    outline.truncate(outline.rfind('{')? + 1);
    Some(outline)
}
