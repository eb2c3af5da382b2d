//! Opens the OSC front, for as long as `setwright osc` runs or for good, and reports on it.

use std::cell::{OnceCell, RefCell};
use std::net::SocketAddr;
use std::path::Path;

use actix::Arbiter;
use serde_json::json;
use setwright_actors::bus::{BusError, Gauge, Mailbox};
use setwright_set::{Code, Refusal};
use tokio::sync::watch;

use crate::osc::{Choices, Errands, Open, OscFront, Station};
use crate::tools::Answer;

pub struct Surfaces {
    pub errands: Errands,
    /// Its thread is started when it is first needed.
    front: OnceCell<Mailbox<OscFront>>,
    /// Dropping the sender closes it.
    open: RefCell<Option<(SocketAddr, watch::Sender<()>)>>,
    /// Why it is not open, though the settings say that it should be.
    pub problem: RefCell<Option<Refusal>>,
}

impl Surfaces {
    pub fn new(errands: Errands) -> Surfaces {
        Surfaces {
            errands,
            front: OnceCell::new(),
            open: RefCell::default(),
            problem: RefCell::default(),
        }
    }

    /// Gives the address, and what serves it until `close`.
    pub fn open(
        &self,
        home: &Path,
        choices: &Choices,
    ) -> Result<(SocketAddr, impl Future<Output = ()> + use<>), Refusal> {
        if let Some((address, _)) = &*self.open.borrow() {
            return Err(Refusal::new(Code::Busy, format!("surfaces are already served, on UDP {address}"))
                .then("Use that one, or end it: it is another `setwright osc`, or `always_on` in the settings."));
        }
        let station = Station::open(home, choices)?;
        let (address, (closer, closed)) = (station.address(), watch::channel(()));
        self.open.replace(Some((address, closer)));
        self.problem.take();
        let front = self
            .front
            .get_or_init(|| Mailbox::start(&Arbiter::new().handle(), || OscFront))
            .clone();
        let errands = self.errands.clone();
        let open = move || Open {
            station: station.clone(),
            errands: errands.clone(),
            closed: closed.clone(),
        };
        Ok((address, async move {
            while let Err(BusError::Crashed(_)) = front.ask_patiently(open()).await {}
        }))
    }

    pub fn close(&self) {
        self.open.take();
    }

    pub fn is_open(&self) -> bool {
        self.open.borrow().is_some()
    }

    pub fn gauge(&self) -> Option<Gauge> {
        self.front.get().map(Mailbox::gauge)
    }

    /// Adds to the answer of `get_status`.
    pub fn report(&self, status: &mut Answer) {
        if let Some(refusal) = &*self.problem.borrow() {
            status.text += &format!("\nOSC is not served: {refusal}");
            status.json["osc"] = json!({"problem": refusal});
        }
        let Some((address, _)) = &*self.open.borrow() else { return };
        let tally = &*self.errands.tally;
        let [received, malformed, unlisted, shed] =
            [&tally.received, &tally.malformed, &tally.unlisted, &tally.shed].map(|it| it.get());
        status.text += &format!(
            "\nOSC on {address}: {received} messages; dropped: {malformed} malformed, {unlisted} from unlisted senders, {shed} in a flood"
        );
        status.json["osc"] = json!(tally);
        status.json["osc"]["address"] = json!(address);
    }
}
