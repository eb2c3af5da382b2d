//! Everything that can be asked of the journal. Each question is one transaction, and one that
//! writes is on disk before it is answered.

use redb::ReadableTable;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use setwright_plan::{Backlog, Claims, Edit, OutcomeKind, Receipt};
use setwright_set::{Id, same_name};

use crate::store::{CHANGES, CLAIMS, FILES, INTENTS, KEYS, META, PLANS, Transaction, decode};
use crate::{
    Change, FileNotes, FileWrite, Head, Intent, JournalError, Key, Look, Prepared, SavedPlan,
};

/// Older ones are forgotten. Keys stay, since forgetting one could let a write happen twice.
pub const CHANGES_KEPT: u64 = 20_000;
pub const PLANS_KEPT: u64 = 1_000;

pub trait Question: Serialize + Send + 'static {
    type Answer: Serialize + DeserializeOwned + Send + 'static;
    /// What a replay's timeline calls it.
    const NAME: &'static str;
    const WRITES: bool = false;

    fn ask(&self, journal: &Transaction) -> Result<Self::Answer, JournalError>;
}

#[derive(Serialize)]
pub struct GetHead;

impl Question for GetHead {
    type Answer = Head;
    const NAME: &'static str = "head";

    fn ask(&self, journal: &Transaction) -> Result<Head, JournalError> {
        journal.get(META, "head")?.ok_or_else(|| JournalError::Damaged("it has no head".to_owned()))
    }
}

macro_rules! look_up {
    ($($question:ident: $record:ty, $name:literal, $table:ident;)*) => {$(
        #[derive(Serialize)]
        pub struct $question(pub u64);

        impl Question for $question {
            type Answer = Option<$record>;
            const NAME: &'static str = $name;

            fn ask(&self, journal: &Transaction) -> Result<Self::Answer, JournalError> {
                journal.get($table, self.0)
            }
        }
    )*};
}

look_up! {
    GetChange: Change, "change", CHANGES;
    GetIntent: Intent, "intent", INTENTS;
    GetPlan: SavedPlan, "plan", PLANS;
}

/// Newest first, going back from just before a number.
#[derive(Serialize)]
pub struct GetChanges {
    pub before: u64,
    pub limit: usize,
    pub with_effects: bool,
}

impl Question for GetChanges {
    type Answer = Vec<Change>;
    const NAME: &'static str = "changes";

    fn ask(&self, journal: &Transaction) -> Result<Vec<Change>, JournalError> {
        let table = journal.0.open_table(CHANGES)?;
        let rows = table.range(..self.before)?.rev().take(self.limit);
        rows.map(|row| {
            let change: Change = decode(row?.1.value())?;
            Ok(if self.with_effects {
                change
            } else {
                Change { effects: Vec::new(), file: None, ..change }
            })
        })
        .collect()
    }
}

/// The newest changes to one track, without their effects.
#[derive(Serialize)]
pub struct GetChangesTo {
    /// It is found by its id, whatever it was called then; one that is gone, by its name.
    pub id: Option<Id>,
    pub name: String,
    pub limit: usize,
}

impl Question for GetChangesTo {
    type Answer = Vec<Change>;
    const NAME: &'static str = "changes to a track";

    fn ask(&self, journal: &Transaction) -> Result<Vec<Change>, JournalError> {
        #[derive(Deserialize)]
        struct Touched {
            tracks: Vec<(Id, String)>,
        }
        let is_wanted =
            |(id, name): &(Id, String)| Some(id) == self.id.as_ref() || same_name(name, &self.name);
        let mut found = Vec::new();
        for row in journal.0.open_table(CHANGES)?.iter()?.rev() {
            let bytes = row?.1;
            if found.len() == self.limit {
                break;
            }
            if decode::<Touched>(bytes.value())?.tracks.iter().any(is_wanted) {
                found.push(Change { effects: Vec::new(), file: None, ..decode(bytes.value())? });
            }
        }
        Ok(found)
    }
}

#[derive(Serialize)]
pub struct GetKey(pub String);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KeyUse {
    pub content: String,
    pub run: String,
    pub change: u64,
}

impl Question for GetKey {
    type Answer = Option<KeyUse>;
    const NAME: &'static str = "key";

    fn ask(&self, journal: &Transaction) -> Result<Self::Answer, JournalError> {
        journal.get(KEYS, self.0.as_str())
    }
}

/// By the set's real path.
#[derive(Serialize)]
pub struct GetFileNotes(pub String);

impl Question for GetFileNotes {
    type Answer = FileNotes;
    const NAME: &'static str = "notes on a saved set";

    fn ask(&self, journal: &Transaction) -> Result<FileNotes, JournalError> {
        Ok(journal.get(FILES, self.0.as_str())?.unwrap_or_default())
    }
}

#[derive(Serialize)]
pub struct GetClaims {
    pub run: String,
    pub ids: Vec<Id>,
}

impl Question for GetClaims {
    type Answer = Claims;
    const NAME: &'static str = "claims";

    fn ask(&self, journal: &Transaction) -> Result<Claims, JournalError> {
        let mut claims = Claims::default();
        if is_current(journal, &self.run)? {
            for id in &self.ids {
                claims.0.extend(journal.get(CLAIMS, id.as_str())?.map(|claim| (id.clone(), claim)));
            }
        }
        Ok(claims)
    }
}

#[derive(Serialize)]
pub struct GetBacklog {
    pub run: String,
}

impl Question for GetBacklog {
    type Answer = Backlog;
    const NAME: &'static str = "backlog";

    fn ask(&self, journal: &Transaction) -> Result<Backlog, JournalError> {
        Ok(journal
            .get(META, "backlog")?
            .filter(|_| is_current(journal, &self.run).unwrap_or(false))
            .unwrap_or_default())
    }
}

/// Claims and the backlog are kept for one run of Live, since ids mean nothing in the next.
fn is_current(journal: &Transaction, run: &str) -> Result<bool, JournalError> {
    Ok(journal.get::<_, String>(META, "run")?.is_some_and(|current| current == run))
}

pub(crate) fn enter(journal: &Transaction, run: &String) -> Result<(), JournalError> {
    if !is_current(journal, run)? {
        journal.0.delete_table(CLAIMS)?;
        journal.put(META, "backlog", &Backlog::default())?;
        journal.put(META, "run", run)?;
    }
    Ok(())
}

#[derive(Serialize)]
pub struct GetLook;

impl Question for GetLook {
    type Answer = Option<Look>;
    const NAME: &'static str = "last look";

    fn ask(&self, journal: &Transaction) -> Result<Self::Answer, JournalError> {
        journal.get(META, "look")
    }
}

/// The run of Live that the stored look is of.
#[derive(Serialize)]
pub struct GetLookedRun;

impl Question for GetLookedRun {
    type Answer = Option<String>;
    const NAME: &'static str = "run last looked at";

    fn ask(&self, journal: &Transaction) -> Result<Self::Answer, JournalError> {
        journal.get(META, "looked run")
    }
}

#[derive(Serialize)]
pub struct SaveLook(pub Look);

impl Question for SaveLook {
    type Answer = ();
    const NAME: &'static str = "save the look";
    const WRITES: bool = true;

    fn ask(&self, journal: &Transaction) -> Result<(), JournalError> {
        journal.put(META, "looked run", &self.0.run)?;
        journal.put(META, "look", &self.0)
    }
}

/// Answers with the number of the first; the others follow it.
#[derive(Serialize)]
pub struct SavePlans(pub Vec<Prepared>);

impl Question for SavePlans {
    type Answer = u64;
    const NAME: &'static str = "save plans";
    const WRITES: bool = true;

    fn ask(&self, journal: &Transaction) -> Result<u64, JournalError> {
        let mut head = GetHead.ask(journal)?;
        let first = head.next_plan;
        for prepared in &self.0 {
            journal.put(
                PLANS,
                head.next_plan,
                &SavedPlan { prepared: prepared.clone(), used_by: None },
            )?;
            journal.0.open_table(PLANS)?.remove(head.next_plan.saturating_sub(PLANS_KEPT))?;
            head.next_plan += 1;
        }
        journal.put(META, "head", &head)?;
        Ok(first)
    }
}

/// Records a write as indeterminate, before Live is touched.
#[derive(Serialize)]
pub struct Begin {
    pub intent: Intent,
    pub key: Option<Key>,
    pub receipt: Receipt,
}

impl Question for Begin {
    type Answer = ();
    const NAME: &'static str = "record the intent";
    const WRITES: bool = true;

    fn ask(&self, journal: &Transaction) -> Result<(), JournalError> {
        let Intent { number, prepared, from_plan, .. } = &self.intent;
        let (number, run) = (*number, &prepared.run);
        let mut head = GetHead.ask(journal)?;
        if head.next_change != number {
            return Err(JournalError::Io("it was replaced during the write".to_owned()));
        }
        head.next_change += 1;
        head.unsettled.push(number);
        journal.put(META, "head", &head)?;
        if prepared.file.is_none() {
            enter(journal, run)?;
        }
        let change = Change {
            number,
            run: run.clone(),
            unix_time: 0,
            tool: prepared.tool.clone(),
            receipt: self.receipt.clone(),
            effects: Vec::new(),
            tracks: Vec::new(),
            reverts: prepared
                .reverting
                .iter()
                .flat_map(|reverting| reverting.changes.clone())
                .collect(),
            reverted_by: None,
            parts_reverted: Vec::new(),
            file: None,
        };
        put_newest(journal, change)?;
        journal.put(INTENTS, number, &self.intent)?;
        if let Some(Key { text, content }) = &self.key {
            journal.put(
                KEYS,
                text.as_str(),
                &KeyUse { content: content.clone(), run: run.clone(), change: number },
            )?;
        }
        mark_plan(journal, *from_plan, Some(number))
    }
}

/// Stores it with the present time, and forgets the one that is now too old.
pub(crate) fn put_newest(journal: &Transaction, change: Change) -> Result<(), JournalError> {
    let unix_time = crate::unix_time().as_secs();
    let number = change.number;
    journal.put(CHANGES, number, &Change { unix_time, ..change })?;
    journal.0.open_table(CHANGES)?.remove(number.saturating_sub(CHANGES_KEPT))?;
    Ok(())
}

fn mark_plan(
    journal: &Transaction,
    plan: Option<u64>,
    used_by: Option<u64>,
) -> Result<(), JournalError> {
    let Some(number) = plan else { return Ok(()) };
    GetPlan(number)
        .ask(journal)?
        .map_or(Ok(()), |saved| journal.put(PLANS, number, &SavedPlan { used_by, ..saved }))
}

/// Records how a write ended.
#[derive(Serialize)]
pub struct Settle {
    pub number: u64,
    pub receipt: Receipt,
    pub effects: Vec<Edit>,
    pub tracks: Vec<(Id, String)>,
    pub claims: Claims,
    pub backlog: Option<Backlog>,
}

impl Question for Settle {
    type Answer = ();
    const NAME: &'static str = "record the outcome";
    const WRITES: bool = true;

    fn ask(&self, journal: &Transaction) -> Result<(), JournalError> {
        let lost =
            || JournalError::Damaged(format!("it lacks the intent of change {}", self.number));
        let change = GetChange(self.number).ask(journal)?.ok_or_else(lost)?;
        let intent = GetIntent(self.number).ask(journal)?.ok_or_else(lost)?;
        let mut head = GetHead.ask(journal)?;
        head.unsettled.retain(|number| *number != self.number);
        journal.put(META, "head", &head)?;
        journal.0.open_table(INTENTS)?.remove(self.number)?;
        for (id, claim) in &self.claims.0 {
            journal.put(CLAIMS, id.as_str(), claim)?;
        }
        if let Some(backlog) = &self.backlog {
            journal.put(META, "backlog", backlog)?;
        }
        let file =
            intent.prepared.file.filter(|_| self.receipt.outcome.kind == OutcomeKind::Applied);
        let file = file.map(|file| note_file(journal, file)).transpose()?;
        match self.receipt.outcome.kind {
            OutcomeKind::Applied => {
                mark_reverted(journal, &change.reverts, self.number)?;
                let part = intent.prepared.reverting.and_then(|reverting| reverting.part);
                for (number, places) in part.into_iter().flat_map(|part| part.effects) {
                    let Some(mut earlier) = GetChange(number).ask(journal)? else { continue };
                    earlier.parts_reverted.push((self.number, places));
                    journal.put(CHANGES, number, &earlier)?;
                }
            }
            OutcomeKind::Refused | OutcomeKind::Failed => {
                mark_plan(journal, intent.from_plan, None)?
            }
            OutcomeKind::Previewed | OutcomeKind::Indeterminate => {}
        }
        journal.put(
            CHANGES,
            self.number,
            &Change {
                receipt: self.receipt.clone(),
                effects: self.effects.clone(),
                tracks: self.tracks.clone(),
                file,
                ..change
            },
        )
    }
}

/// The claims move from the change to the file.
fn note_file(journal: &Transaction, mut file: FileWrite) -> Result<FileWrite, JournalError> {
    let mut notes = GetFileNotes(file.target.clone()).ask(journal)?;
    if file.source != file.target {
        let copy = Some((file.target.clone(), file.named_digest.clone()));
        let original = GetFileNotes(file.source.clone()).ask(journal)?;
        journal.put(FILES, file.source.as_str(), &FileNotes { copy, ..original })?;
        notes = FileNotes { is_copy: true, ..FileNotes::default() };
    }
    (notes.written, notes.claims) = (Some(file.after.clone()), std::mem::take(&mut file.claims));
    journal.put(FILES, file.target.as_str(), &notes)?;
    Ok(file)
}

/// Down a chain of reverts of reverts, every other change comes back into force.
fn mark_reverted(journal: &Transaction, targets: &[u64], revert: u64) -> Result<(), JournalError> {
    let mut waiting: Vec<(u64, bool)> = targets.iter().map(|target| (*target, true)).collect();
    while let Some((number, is_reverted)) = waiting.pop() {
        let Some(change) = GetChange(number).ask(journal)? else { continue };
        waiting.extend(change.reverts.iter().map(|earlier| (*earlier, !is_reverted)));
        journal.put(
            CHANGES,
            number,
            &Change { reverted_by: is_reverted.then_some(revert), ..change },
        )?;
    }
    Ok(())
}
