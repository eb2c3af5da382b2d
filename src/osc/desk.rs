//! All that the front knows, without its sockets: who may send, what waits for Live, and what is
//! to go back.

use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use rosc::{OscMessage, OscType};
use setwright_actors::live_bridge::surface::{Done, Served, Step};

use super::listeners::Listeners;
use super::mapping::Mapping;
use super::order::{Arguments, Button, Fault, Feed, Order, Orders, flattened, number, wrong};
use super::queue::{Fate, Queue, Then, Waiting};
use super::{Tally, packet, paths, structure};
use crate::settings::{Osc, ReplyPort};

const MOST_CLIENTS: usize = 32;
const ERRORS_PER_SECOND: u32 = 50;

pub struct Desk {
    settings: Osc,
    pub mappings: Vec<Mapping>,
    /// For each mapping, where its device listens, once that is known.
    pub devices: Vec<Option<SocketAddr>>,
    pub queue: Queue,
    pub listeners: Listeners,
    pub outbox: VecDeque<(SocketAddr, OscMessage)>,
    pub buttons: VecDeque<(SocketAddr, Button, bool)>,
    pub tally: Arc<Tally>,
    /// The longest unheard is first.
    clients: VecDeque<Client>,
    /// Sources that chose a reply port for themselves.
    chosen_ports: VecDeque<(SocketAddr, u16)>,
    tracks: usize,
    log_level: String,
    errors: (Instant, u32),
}

struct Client {
    address: SocketAddr,
    is_subscribed: bool,
}

impl Desk {
    pub fn new(settings: Osc, mappings: Vec<Mapping>, tally: Arc<Tally>) -> Desk {
        Desk {
            settings,
            devices: mappings.iter().map(|it| it.device.filter(|_| !it.is_serialosc)).collect(),
            mappings,
            queue: Queue::default(),
            listeners: Listeners::default(),
            outbox: VecDeque::new(),
            buttons: VecDeque::new(),
            tally,
            clients: VecDeque::new(),
            chosen_ports: VecDeque::new(),
            tracks: 0,
            log_level: "info".to_owned(),
            errors: (Instant::now(), 0),
        }
    }

    pub fn receive(&mut self, datagram: &[u8], source: SocketAddr, now: Instant) {
        let is_local = source.ip().is_loopback();
        let listed = self.settings.sender.iter().filter(|it| {
            it.address.host == source.ip()
                && it.address.port.is_none_or(|port| port == source.port())
        });
        let sender = listed.max_by_key(|it| it.address.port.is_some());
        if sender.is_none() && !is_local {
            return self.tally.unlisted.add();
        }
        let may_delete = is_local || sender.is_some_and(|it| it.may_delete);
        let ReplyPort(port) =
            sender.and_then(|it| it.reply_port).unwrap_or(self.settings.reply_port);
        let Some(messages) = packet::messages(datagram) else { return self.tally.malformed.add() };
        for message in messages {
            self.tally.received.add();
            if self.log_level == "debug" {
                tracing::info!(%source, %message, "OSC");
            }
            if self.is_serialosc(&message, source) {
                continue;
            }
            let is_device = self.devices.contains(&Some(source));
            let chosen = self.chosen_ports.iter().rfind(|it| it.0 == source).map(|it| it.1);
            let port = chosen.or(port).filter(|_| !is_device).unwrap_or(source.port());
            let client = SocketAddr::new(source.ip(), port);
            self.heard(client);
            let done = self.orders(&message, source).and_then(|orders| {
                orders
                    .into_iter()
                    .try_for_each(|order| self.obey(order, client, source, may_delete, now))
            });
            match done {
                // A desk sends much that is not meant for us.
                Err(Fault::Unknown) if is_device => {}
                Err(fault) => self.complain(client, fault.text(&message.addr)),
                Ok(()) => {}
            }
        }
    }

    fn orders(&self, message: &OscMessage, source: SocketAddr) -> Orders {
        let open = self
            .mappings
            .iter()
            .zip(&self.devices)
            .filter(|(it, device)| it.device.is_none() || **device == Some(source));
        let mapped: Vec<Orders> = open
            .flat_map(|(it, _)| &it.controls)
            .filter_map(|it| it.orders(message, self.tracks))
            .collect();
        if mapped.is_empty() {
            return paths::orders(&message.addr, Arguments(&message.args), self.tracks);
        }
        let mut orders = mapped.into_iter().collect::<Result<Vec<_>, _>>()?.concat();
        orders.insert(0, Order::Subscribe { afresh: false });
        Ok(orders)
    }

    fn obey(
        &mut self,
        order: Order,
        client: SocketAddr,
        source: SocketAddr,
        may_delete: bool,
        now: Instant,
    ) -> Result<(), Fault> {
        let mut enqueue = |step, then| self.enqueue(Waiting { client, step, then }, false);
        match order {
            Order::Ask { address, ids, queries } => {
                enqueue(Step::get(&queries), Then::Reply { address, ids })
            }
            Order::Delete(_) if !may_delete => {
                return Err(wrong(
                    "it can delete, and this sender lacks `may_delete = true` in Setwright's settings",
                ));
            }
            Order::Press(step) | Order::Delete(step) => enqueue(step, Then::Nothing),
            Order::Tool(button) => enqueue(Step::get(&[]), Then::Tool { button, may_delete }),
            Order::Export if source.ip().is_loopback() => {
                enqueue(Step::get(&[structure::query()]), Then::Export)
            }
            Order::Export => return Err(wrong("the file is written only for this computer")),
            Order::Fader(step, sent) => {
                self.listeners.hold(client, &step.way, sent, now);
                self.enqueue(Waiting { client, step, then: Then::Nothing }, true);
            }
            Order::Listen { feed, afresh } => self.listen(client, feed, afresh).map_err(wrong)?,
            Order::Unlisten(feed) => self.listeners.remove(client, &feed),
            Order::Subscribe { afresh } => {
                let is_device = self.devices.contains(&Some(client));
                let known = self.clients.iter_mut().find(|it| it.address == client);
                if !is_device
                    && (known.is_some_and(|it| !std::mem::replace(&mut it.is_subscribed, true))
                        || afresh)
                {
                    for feed in paths::overview().into_iter().chain(self.mapped_feeds(None)) {
                        self.listen(client, feed, afresh).map_err(wrong)?;
                    }
                }
            }
            Order::Unsubscribe | Order::Reload => {
                self.listeners.forget(client);
                self.clients.retain(|it| it.address != client);
                self.outbox
                    .extend((order == Order::Reload).then(|| (client, "/live/startup".into())));
            }
            Order::LogLevel(Some(level)) => self.log_level = level,
            Order::LogLevel(None) => {
                self.say(client, "/live/api/get/log_level", vec![self.log_level.clone().into()])
            }
            Order::ReplyPort(port) => {
                self.chosen_ports.retain(|it| it.0 != source);
                self.chosen_ports.push_back((source, if port == 0 { source.port() } else { port }));
                self.chosen_ports.drain(..self.chosen_ports.len().saturating_sub(MOST_CLIENTS));
            }
        }
        Ok(())
    }

    fn enqueue(&mut self, waiting: Waiting, is_fader: bool) {
        let (client, listener) = (
            waiting.client,
            if let Then::FirstValue { listener } = waiting.then { Some(listener) } else { None },
        );
        match self.queue.push(waiting, is_fader) {
            Fate::Queued => {}
            Fate::Merged => self.tally.merged.add(),
            Fate::Shed => {
                self.tally.shed.add();
                listener.map(|id| self.listeners.missed(id));
                self.complain(
                    client,
                    wrong("too many messages are waiting for Live, and one was dropped").text(""),
                );
            }
        }
    }

    fn listen(&mut self, client: SocketAddr, feed: Feed, afresh: bool) -> Result<(), String> {
        let query = feed.query.clone();
        if let Some(listener) = self.listeners.add(client, feed, afresh)? {
            self.enqueue(
                Waiting { client, step: Step::get(&[query]), then: Then::FirstValue { listener } },
                false,
            );
        }
        Ok(())
    }

    fn mapped_feeds(&self, device: Option<SocketAddr>) -> Vec<Feed> {
        let own = self
            .mappings
            .iter()
            .zip(&self.devices)
            .filter(|(it, at)| **at == device && it.device.is_some() == device.is_some());
        own.flat_map(|(it, _)| &it.controls).filter_map(|it| it.feed()).collect()
    }

    /// After the controls have been looked up in the set again.
    pub fn follow_mappings(&mut self) {
        let subscribed =
            self.clients.iter().filter(|it| it.is_subscribed).map(|it| (it.address, None));
        let all: Vec<_> =
            subscribed.chain(self.devices.iter().flatten().map(|it| (*it, Some(*it)))).collect();
        for (client, device) in all {
            for feed in self.mapped_feeds(device) {
                let _ = self.listen(client, feed, false);
            }
        }
    }

    /// serialosc names the port of a grid, which is then told where we are.
    fn is_serialosc(&mut self, message: &OscMessage, source: SocketAddr) -> bool {
        let is_its =
            |it: &Mapping| it.is_serialosc && it.device.is_some_and(|it| it.ip() == source.ip());
        let Some(index) = self
            .mappings
            .iter()
            .position(is_its)
            .filter(|_| message.addr.starts_with("/serialosc/"))
        else {
            return false;
        };
        let port =
            message.args.get(2).and_then(number).filter(|_| message.addr != "/serialosc/remove");
        let grid = port.map(|port| SocketAddr::new(source.ip(), port as u16));
        // With two grids, the first stays.
        if self.devices[index].is_none() != grid.is_none() {
            std::mem::replace(&mut self.devices[index], grid)
                .into_iter()
                .for_each(|old| self.listeners.forget(old));
            self.outbox.extend(grid.into_iter().flat_map(|grid| {
                self.mappings[index].start.iter().map(move |it| (grid, it.clone()))
            }));
            self.follow_mappings();
        }
        true
    }

    fn heard(&mut self, address: SocketAddr) {
        let known = self
            .clients
            .iter()
            .position(|it| it.address == address)
            .and_then(|at| self.clients.remove(at));
        self.clients.push_back(known.unwrap_or(Client { address, is_subscribed: false }));
        if self.clients.len() > MOST_CLIENTS {
            self.clients.pop_front().into_iter().for_each(|old| self.listeners.forget(old.address));
        }
    }

    /// What Live said to these steps and these listeners' questions.
    pub fn settle(&mut self, sent: Vec<Waiting>, watched: &[u64], served: Served, asked: Instant) {
        self.tracks = served.tracks;
        for (Waiting { client, then, .. }, done) in sent.into_iter().zip(served.done) {
            match (done, then) {
                (Done::Error(why), then) => self.fail(client, &then, &why),
                (Done::Ok(_), Then::Nothing) => {}
                (Done::Ok(values), Then::Reply { address, ids }) => {
                    self.say(client, &address, [ids, flattened(&values)].concat())
                }
                (Done::Ok(values), Then::FirstValue { listener }) => {
                    self.outbox.extend(self.listeners.tell(listener, &values[0], asked))
                }
                (Done::Ok(_), Then::Tool { button, may_delete }) => {
                    self.press(client, button, may_delete)
                }
                (Done::Ok(values), Then::Export) => match structure::write(&values[0]) {
                    Ok(()) => self.say(client, "/live/song/export/structure", vec![1.into()]),
                    Err(error) => self.fail(client, &Then::Export, &error.to_string()),
                },
            }
        }
        for (id, value) in watched.iter().zip(&served.watched) {
            self.outbox.extend(self.listeners.tell(*id, value, asked));
        }
    }

    /// Performance mode can be switched without Live, so a button is tried whatever Live said.
    pub fn fail(&mut self, client: SocketAddr, then: &Then, why: &str) {
        match then {
            Then::FirstValue { listener } if !self.listeners.missed(*listener) => {}
            Then::Tool { button, may_delete } => self.press(client, button.clone(), *may_delete),
            _ => self.complain(client, wrong(why).text("")),
        }
    }

    fn press(&mut self, client: SocketAddr, button: Button, may_delete: bool) {
        const MOST_BUTTONS: usize = 64;
        if self.buttons.len() < MOST_BUTTONS {
            return self.buttons.push_back((client, button, may_delete));
        }
        self.tally.shed.add();
        self.complain(
            client,
            wrong(format!("{MOST_BUTTONS} buttons are already waiting")).text(""),
        );
    }

    /// Live has opened a set.
    pub fn announce(&mut self) {
        let usual =
            self.settings.reply_port.0.map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        let known = self
            .clients
            .iter()
            .map(|it| it.address)
            .filter(|it| Some(*it) != usual && !self.devices.contains(&Some(*it)));
        self.outbox.extend(known.chain(usual).map(|client| (client, "/live/startup".into())));
    }

    pub fn say(&mut self, client: SocketAddr, address: &str, args: Vec<OscType>) {
        self.outbox.push_back((client, OscMessage { addr: address.to_owned(), args }));
    }

    pub fn complain(&mut self, client: SocketAddr, text: String) {
        self.tally.errors.add();
        if self.errors.0.elapsed().as_secs() > 0 {
            self.errors = (Instant::now(), 0);
        }
        self.errors.1 += 1;
        if self.errors.1 <= ERRORS_PER_SECOND {
            self.say(client, "/live/error", vec![text.into()]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many steps a message from this address leaves for Live, and what is said back.
    fn tried(settings: &str, source: &str, address: &str) -> (usize, Vec<SocketAddr>) {
        let mut desk = Desk::new(toml::from_str(settings).unwrap(), Vec::new(), Arc::default());
        let message = OscMessage { addr: address.to_owned(), args: vec![1.into()] };
        let datagram = rosc::encoder::encode(&rosc::OscPacket::Message(message)).unwrap();
        desk.receive(&datagram, source.parse().unwrap(), Instant::now());
        (desk.queue.take().len(), desk.outbox.iter().map(|it| it.0).collect())
    }

    #[test]
    fn beyond_loopback_only_listed_senders_are_heard_and_deleting_is_a_further_choice() {
        let (tablet, listed) =
            ("192.0.2.7:5000", "[[sender]]\naddress = '192.0.2.7'\nreply_port = 9000\n");
        let (play, delete) = ("/live/song/start_playing", "/live/song/delete_track");
        assert_eq!(tried("", tablet, play), (0, vec![]));
        assert_eq!(tried(listed, "192.0.2.8:5000", play), (0, vec![]));
        assert_eq!(tried("[[sender]]\naddress = '192.0.2.7:1'", tablet, play), (0, vec![]));
        assert_eq!(tried(listed, tablet, play), (1, vec![]));
        let refused = (0, vec!["192.0.2.7:9000".parse().unwrap()]);
        assert_eq!(tried(listed, tablet, delete), refused);
        assert_eq!(tried(listed, tablet, "/track/0/slot/0/delete_clip").1, refused.1);
        assert_eq!(tried(listed, tablet, "/live/song/export/structure"), refused);
        assert_eq!(tried(&format!("{listed}may_delete = true"), tablet, delete), (1, vec![]));
        assert_eq!(tried("", "127.0.0.1:5000", delete), (1, vec![]));
    }
}
