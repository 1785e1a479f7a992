//! The script library. A name is only ever a key in the database, so it may hold almost anything.

use anyhow::{Result, anyhow, ensure};
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Bool, Nullable, Text};
use schemars::JsonSchema;
use serde::Serialize;

use super::schema::{AnyText, scripts};
use super::{Store, time};

/// A script is held in memory whole on its way to the shell.
const MAX_SCRIPT_BYTES: usize = 8 << 20;
/// Names come back in every listing.
const MAX_NAME_CHARS: usize = 256;
/// About as much text as a page of output.
const PAGE_SCRIPTS: u32 = 200;
/// Enough for a model to spot its typing error.
const NAMES_IN_ERROR: i64 = 20;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Script {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_at: Option<String>,
    pub times_used: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_used_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
}

#[derive(Queryable, Selectable)]
#[diesel(table_name = scripts)]
struct Record {
    name: Option<AnyText>,
    created_at: Option<f64>,
    updated_at: Option<f64>,
    times_used: Option<i64>,
    last_used_at: Option<f64>,
}

impl Record {
    fn into_script(self, content: Option<String>) -> Script {
        Script {
            name: self.name.map(String::from).unwrap_or_default(),
            created_at: time::format(self.created_at),
            updated_at: time::format(self.updated_at),
            times_used: self.times_used.unwrap_or_default(),
            last_used_at: time::format(self.last_used_at),
            content,
        }
    }
}

impl Store {
    /// Saving again replaces the content, and keeps the count of uses.
    pub fn save_script(&mut self, name: &str, content: &str) -> Result<()> {
        ensure!(!name.trim().is_empty(), "the script's `name` is empty");
        ensure!(name.chars().nth(MAX_NAME_CHARS).is_none(), "`name` is over the limit of {MAX_NAME_CHARS} characters");
        ensure!(!name.contains(char::is_control), "`name` is {name:?}; it must not hold control characters");
        ensure!(
            content.len() <= MAX_SCRIPT_BYTES,
            "`content` is {} bytes, over a script's limit of 8 MiB",
            content.len()
        );
        let now = time::now();
        let changes = (scripts::content.eq(content), scripts::updated_at.eq(now));
        let first = (scripts::name.eq(name), scripts::created_at.eq(now), scripts::times_used.eq(0));
        self.database.save(|db| {
            diesel::insert_or_ignore_into(scripts::table).values(first).execute(db)?;
            diesel::update(scripts::table.filter(scripts::name.eq(name))).set(changes).execute(db).map(drop)
        })
    }

    /// A page of the scripts whose names hold `query`, without their content, and the offset of the next page.
    pub fn scripts(&mut self, query: &str, offset: u32) -> Result<(Vec<Script>, Option<u32>)> {
        let name = sql::<Bool>("instr(upper_case(coalesce(name, '')), ").bind::<Text, _>(query.to_uppercase()).sql(")");
        let page =
            scripts::table.filter(name).order(scripts::name).offset(offset.into()).limit(i64::from(PAGE_SCRIPTS) + 1);
        let mut records = self.database.run(|db| page.clone().select(Record::as_select()).load(db))?;
        let next = (records.len() > PAGE_SCRIPTS as usize).then(|| offset.saturating_add(PAGE_SCRIPTS));
        records.truncate(PAGE_SCRIPTS as usize);
        Ok((records.into_iter().map(|record| record.into_script(None)).collect(), next))
    }

    pub fn count_script_use(&mut self, name: &str) -> Result<()> {
        self.database.note_change();
        self.database.run(|db| {
            let once_more = sql::<Nullable<BigInt>>("coalesce(times_used, 0) + 1");
            let changes = (scripts::times_used.eq(once_more), scripts::last_used_at.eq(time::now()));
            diesel::update(scripts::table.filter(scripts::name.eq(name))).set(changes).execute(db).map(drop)
        })
    }

    pub fn delete_script(&mut self, name: &str) -> Result<()> {
        match self.database.save(|db| diesel::delete(scripts::table.filter(scripts::name.eq(name))).execute(db))? {
            0 => Err(self.unknown_script(name)),
            _ => Ok(()),
        }
    }

    /// With its content.
    pub fn script(&mut self, name: &str) -> Result<Script> {
        let found: Option<(Record, Option<AnyText>)> = self.database.run(|db| {
            scripts::table
                .filter(scripts::name.eq(name))
                .select((Record::as_select(), scripts::content))
                .first(db)
                .optional()
        })?;
        let (record, content) = found.ok_or_else(|| self.unknown_script(name))?;
        Ok(record.into_script(Some(content.map(String::from).unwrap_or_default())))
    }

    fn unknown_script(&mut self, name: &str) -> anyhow::Error {
        let newest = scripts::table.select(scripts::name).order(scripts::updated_at.desc()).limit(NAMES_IN_ERROR);
        let known: Vec<Option<String>> = self.database.run(|db| newest.load(db)).unwrap_or_default();
        let known: Vec<String> = known.into_iter().flatten().map(|name| format!("\"{name}\"")).collect();
        let hint = match self.database.why_in_memory() {
            Some(reason) => reason.to_owned(),
            None if known.is_empty() => "none is saved yet".to_owned(),
            None => format!("saved ones include {}", known.join(", ")),
        };
        anyhow!("there is no script \"{name:.MAX_NAME_CHARS$}\"; {hint}")
    }
}
