//! `domloader recipes`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use serde_json::json;

use super::{Exit, print, say};
use crate::state::{self, A3NodeStorage};
use crate::{Error, Recipe, RecipeSummary};

#[derive(Args)]
pub struct RecipesArgs {
    #[command(subcommand)]
    action: Action,
    /// Answer in JSON
    #[arg(long, global = true)]
    json: bool,
    /// Where recipes are kept
    #[arg(long, value_name = "DIR", default_value = state::DEFAULT_DIR, global = true)]
    state_dir: PathBuf,
}

#[derive(Subcommand)]
enum Action {
    /// Show each domain's acts, its replays and when it was last used
    List,
    /// Print one recipe, as JSON
    Show {
        /// A domain, or any URL on it
        domain: String,
    },
    /// Forget one recipe
    Delete {
        /// A domain, or any URL on it
        domain: String,
    },
    /// Store a recipe file, such as one exported by the extension, in place of its domain's
    Import { file: PathBuf },
}

pub fn run(args: &RecipesArgs) -> Result<Exit, Error> {
    let storage = A3NodeStorage::new(&args.state_dir);
    let missing = |domain: &str| {
        let folder = args.state_dir.display();
        say("error", &format!("{folder} holds no recipe for {domain}; `domloader recipes list` shows what it holds"));
        Ok(Exit::Failed)
    };
    let done = |verb: &str, domain: &str| {
        if args.json { json!({ verb: domain }).to_string() } else { format!("{verb} the recipe for {domain}") }
    };
    let answer = match &args.action {
        Action::List => {
            let warn = |error: Error| say("warning", &error.message);
            let recipes: Vec<_> = storage.list()?.into_iter().filter_map(|found| found.map_err(warn).ok()).collect();
            if recipes.is_empty() && !args.json {
                say("note", "there are no recipes yet; `domloader fetch --a3node URL` stores one");
                return Ok(Exit::Complete);
            }
            if args.json { as_json(&recipes) } else { as_table(&recipes) }
        }
        Action::Show { domain } => match storage.load(domain)? {
            Some(recipe) => recipe.to_json(),
            None => return missing(domain),
        },
        Action::Delete { domain } if storage.delete(domain)? => done("deleted", domain),
        Action::Delete { domain } => return missing(domain),
        Action::Import { file } => done("imported", storage.import(file)?.domain()),
    };
    print(answer.trim_end())?;
    Ok(Exit::Complete)
}

fn as_json(recipes: &[Recipe]) -> String {
    format!("{:#}", json!(recipes.iter().map(RecipeSummary::from).collect::<Vec<_>>()))
}

fn as_table(recipes: &[Recipe]) -> String {
    let row = |recipe: &Recipe| {
        let mut kinds: Vec<_> = recipe.acts().iter().map(|act| act.kind.name()).collect();
        kinds.dedup();
        [
            recipe.domain().to_owned(),
            if kinds.is_empty() { "none".into() } else { kinds.join(", ") },
            recipe.replay_count().to_string(),
            if recipe.battle_tested() { "yes" } else { "no" }.into(),
            recipe.last_replayed_at().or(recipe.discovered_at()).unwrap_or("-").into(),
        ]
    };
    let head = ["DOMAIN", "ACTS", "REPLAYS", "BATTLE-TESTED", "LAST USED"].map(String::from);
    let rows: Vec<_> = std::iter::once(head).chain(recipes.iter().map(row)).collect();
    let widths = [0, 1, 2, 3].map(|column| rows.iter().map(|row| row[column].len()).max().unwrap_or(0));
    let line = |row: &[String; 5]| {
        let padded: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        padded + &row[4]
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
