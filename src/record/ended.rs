//! Tells, while a run goes on, of each test whose last attempt has ended.

use foldhash::HashMap;

use super::part::{Part, Try};
use super::{Labels, assemble};
use crate::model::{Begin, Detail, End, Ending, PlannedProject, PlannedTest, Test};

pub struct EndedTest {
    /// As the run will have it, unless a serial group is tried again.
    pub test: Test,
    /// Of its deciding attempt.
    pub detail: Detail,
    /// How many of the planned tests have not ended yet.
    pub still_to_end: usize,
}

pub struct Endings {
    listener: Box<dyn FnMut(EndedTest) + Send>,
    /// The run's beginning without its tests.
    frame: Begin,
    open: HashMap<String, OpenTest>,
}

struct OpenTest {
    project: usize,
    planned: PlannedTest,
    tries: Vec<(Try, Detail)>,
}

impl Endings {
    pub fn new(listener: Box<dyn FnMut(EndedTest) + Send>) -> Self {
        Self { listener, frame: Begin::default(), open: HashMap::default() }
    }

    pub fn begin(&mut self, begin: &Begin) {
        self.frame = begin.clone();
        for (project, PlannedProject { tests, .. }) in self.frame.projects.iter_mut().enumerate() {
            let open = |planned: PlannedTest| (planned.id.clone(), OpenTest { project, planned, tries: Vec::new() });
            self.open.extend(std::mem::take(tests).into_iter().map(open));
        }
    }

    pub fn attempt(&mut self, tried: &Try, detail: &Detail, labels: &Labels) {
        let Some(open) = self.open.get_mut(&tried.test_id) else { return };
        open.tries.push((Try { annotations: detail.annotations.clone(), ..tried.clone() }, detail.clone()));
        let attempt = &tried.attempt;
        let is_unsettled = tried.unrun || (attempt.status.is_failure() && attempt.ending != Ending::Interrupted);
        if is_unsettled && attempt.retry < open.planned.retries {
            return;
        }
        let Some(OpenTest { project, planned, tries }) = self.open.remove(&tried.test_id) else { return };
        // Why a test was not run, only the rest of the run can tell.
        if tries.iter().all(|(tried, _)| tried.unrun) {
            return;
        }
        let mut begin = self.frame.clone();
        begin.projects[project].tests.push(planned);
        let (tries, details): (Vec<Try>, Vec<Detail>) = tries.into_iter().unzip();
        let part = Part { begin: Some(begin), tries, end: Some(End::default()), ..Part::default() };
        let (_, mut tests) = assemble::assemble(vec![part], labels.clone());
        if let Some(test) = tests.pop()
            && let Some(detail) = test.deciding.and_then(|index| details.into_iter().nth(index))
        {
            (self.listener)(EndedTest { test, detail, still_to_end: self.open.len() });
        }
    }
}
