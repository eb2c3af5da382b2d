//! The OSC front actor: it owns the socket, and a link to Live of its own, so that nothing that
//! an agent does holds up a fader.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{LocalBoxFuture, join5};
use rosc::OscPacket;
use serde::Deserialize;
use setwright_actors::bus::{Serve, Service};
use setwright_actors::live_bridge::LiveBridge;
use setwright_actors::live_bridge::surface::{self, Served};
use tokio::net::UdpSocket;
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};

use super::desk::Desk;
use super::order::wrong;
use super::{Errands, Station};

/// Some clients send first and only then begin to wait.
const SOONEST_REPLY: Duration = Duration::from_millis(15);
const IDLE_LOOK: Duration = Duration::from_millis(500);
/// Between two looks at what is followed: this, and more for each listener.
const LOOK: Duration = Duration::from_millis(8);
const LOOK_PER_LISTENER: Duration = Duration::from_micros(150);
const UPKEEP: Duration = Duration::from_millis(250);
const MOST_UNSENT: usize = 8192;
const MAX_DATAGRAM_BYTES: usize = 65_507;

pub struct OscFront;

/// Serves until the sender of `closed` goes.
pub struct Open {
    pub station: Station,
    pub errands: Errands,
    pub closed: watch::Receiver<()>,
}

impl Service for OscFront {
    const NAME: &'static str = "OscFront";
    const CAPACITY: usize = 2;
    const IS_SERIAL: bool = true;
}

impl Serve<Open> for OscFront {
    type Reply = std::io::Result<()>;

    fn serve(
        &mut self,
        Open { station, errands, mut closed }: Open,
    ) -> LocalBoxFuture<'static, Self::Reply> {
        async move {
            let front = Front {
                socket: UdpSocket::from_std(station.socket.try_clone()?)?,
                desk: RefCell::new(Desk::new(station.settings, station.mappings, errands.tally.clone())),
                bridge: RefCell::new(LiveBridge::new(&station.home)),
                errands,
                unsent: RefCell::default(),
                run: RefCell::default(),
                has_new_set: Cell::new(false),
                has_steps: Notify::new(),
                has_mail: Notify::new(),
                has_buttons: Notify::new(),
            };
            let work = join5(front.receive(), front.drive(), front.send(), front.push_buttons(), front.keep_up());
            tokio::select! { _ = work => {}, _ = front.greet_devices() => {}, _ = closed.changed() => {} }
            front.errands.record().await;
            Ok(())
        }
        .boxed_local()
    }
}

struct Front {
    socket: UdpSocket,
    desk: RefCell<Desk>,
    bridge: RefCell<LiveBridge>,
    errands: Errands,
    unsent: RefCell<VecDeque<(Instant, SocketAddr, Vec<u8>)>>,
    /// Of Live, while it answers.
    run: RefCell<Option<String>>,
    has_new_set: Cell<bool>,
    has_steps: Notify,
    has_mail: Notify,
    has_buttons: Notify,
}

impl Front {
    /// Then wakes whoever has work because of it. `cause` is when that began.
    fn at_the_desk<T>(&self, cause: Instant, work: impl FnOnce(&mut Desk) -> T) -> T {
        let mut desk = self.desk.borrow_mut();
        let done = work(&mut desk);
        let mut unsent = self.unsent.borrow_mut();
        while let Some((client, message)) = desk.outbox.pop_front() {
            let address = message.addr.clone();
            match rosc::encoder::encode(&OscPacket::Message(message)) {
                Ok(bytes) if bytes.len() > MAX_DATAGRAM_BYTES => {
                    desk.complain(
                        client,
                        wrong(format!("the reply to {address} is too long for one packet"))
                            .text(""),
                    );
                }
                Ok(bytes) if unsent.len() < MOST_UNSENT => {
                    unsent.push_back((cause + SOONEST_REPLY, client, bytes))
                }
                _ => desk.tally.shed.add(),
            }
        }
        let waiting = [!desk.queue.is_empty(), !unsent.is_empty(), !desk.buttons.is_empty()];
        for (_, worker) in waiting
            .into_iter()
            .zip([&self.has_steps, &self.has_mail, &self.has_buttons])
            .filter(|it| it.0)
        {
            worker.notify_one();
        }
        done
    }

    async fn receive(&self) {
        let mut buffer = vec![0; MAX_DATAGRAM_BYTES];
        let own = self.socket.local_addr().map_or(0, |it| it.port());
        loop {
            // Windows reports here that an earlier reply found nobody listening.
            let Ok((length, source)) = self.socket.recv_from(&mut buffer).await else { continue };
            // A reply port that points back at us must not start a loop.
            if !(source.ip().is_loopback() && source.port() == own) {
                let now = Instant::now();
                self.at_the_desk(now, |desk| desk.receive(&buffer[..length], source, now));
            }
        }
    }

    /// One exchange at a time, which keeps the order. None is ever repeated.
    async fn drive(&self) {
        let (mut next_look, mut revision) = (Instant::now(), 0);
        loop {
            while self.desk.borrow().queue.is_empty() && Instant::now() < next_look {
                let _ = timeout(next_look - Instant::now(), self.has_steps.notified()).await;
            }
            let asked = Instant::now();
            let (sent, watched, exchange) = {
                let desk = &mut *self.desk.borrow_mut();
                let sent = desk.queue.take();
                let (watched, queries) =
                    if asked >= next_look { desk.listeners.watched() } else { Default::default() };
                let exchange = surface::exchange(
                    &sent.iter().map(|it| &it.step).collect::<Vec<_>>(),
                    &queries,
                );
                (sent, watched, exchange)
            };
            let pending = self.bridge.borrow_mut().serve(exchange);
            let reply = pending.await;
            let count = self.desk.borrow().listeners.count();
            let pause = if count == 0 || reply.is_err() {
                IDLE_LOOK
            } else {
                LOOK + LOOK_PER_LISTENER * count as u32
            };
            next_look = (Instant::now() + pause).min(if asked >= next_look {
                asked + 4 * IDLE_LOOK
            } else {
                next_look
            });
            let served = reply.map(|reply| (reply.identity.run, Served::deserialize(&reply.body)));
            self.at_the_desk(asked, |desk| match served {
                Ok((run, Ok(served))) => {
                    let is_new = self.run.replace(Some(run.clone())) != Some(run);
                    if is_new {
                        desk.announce();
                        self.has_new_set.set(true);
                    }
                    if std::mem::replace(&mut revision, served.revision) != served.revision
                        || (is_new && revision > 0)
                    {
                        desk.tally.edits_seen.add();
                    }
                    desk.settle(sent, &watched, served, asked);
                }
                failed => {
                    let why = match failed {
                        Err(error) if error.may_have_arrived => {
                            format!("{}; it may or may not have happened", error.refusal)
                        }
                        Err(error) => error.refusal.message,
                        Ok(_) => "the script in Live gave a strange answer".to_owned(),
                    };
                    sent.iter().for_each(|it| desk.fail(it.client, &it.then, &why));
                }
            });
        }
    }

    async fn send(&self) {
        loop {
            let next = self.unsent.borrow_mut().pop_front();
            let Some((due, client, bytes)) = next else {
                self.has_mail.notified().await;
                continue;
            };
            if due > Instant::now() {
                tokio::time::sleep_until(due.into()).await;
            }
            if self.socket.send_to(&bytes, client).await.is_err() {
                self.errands.tally.shed.add();
            }
        }
    }

    async fn push_buttons(&self) {
        loop {
            let next = self.desk.borrow_mut().buttons.pop_front();
            let Some((client, button, may_delete)) = next else {
                self.has_buttons.notified().await;
                continue;
            };
            let done = self.errands.press(button, may_delete).await;
            self.at_the_desk(Instant::now(), |desk| match done {
                Ok(text) => desk.say(client, "/setwright/done", vec![text.into()]),
                Err(why) => desk.complain(client, wrong(why).text("")),
            });
        }
    }

    /// Reading the set takes Live's time, so the journal waits for a ride to pause, within limits.
    async fn keep_up(&self) {
        const LONGEST_UNRECORDED: u32 = 20;
        const ROUNDS_PER_SEARCH: u32 = 8;
        let (mut seen, tally) = (0, &self.errands.tally);
        for round in 1_u32.. {
            sleep(if round == 1 { SOONEST_REPLY } else { UPKEEP }).await;
            let is_quiet = std::mem::replace(&mut seen, tally.edits_seen.get()) == seen;
            if is_quiet || round % LONGEST_UNRECORDED == 0 {
                self.errands.record().await;
            }
            let is_new = self.has_new_set.take();
            if is_new || (is_quiet && round % ROUNDS_PER_SEARCH == 0 && self.run.borrow().is_some())
            {
                let mut mappings = self.desk.borrow().mappings.clone();
                self.errands.look_up(&mut mappings, is_new).await;
                self.at_the_desk(Instant::now(), |desk| {
                    desk.mappings = mappings;
                    desk.follow_mappings();
                });
            }
        }
    }

    async fn greet_devices(&self) {
        for second in 0_u64.. {
            self.at_the_desk(Instant::now(), |desk| {
                for mapping in &desk.mappings {
                    let start =
                        mapping.start.iter().filter(|_| second == 0 && !mapping.is_serialosc);
                    let due = start.chain(
                        mapping.keep_alive.iter().filter(|_| second % mapping.every_seconds == 0),
                    );
                    desk.outbox
                        .extend(due.filter_map(|message| Some((mapping.device?, message.clone()))));
                }
            });
            sleep(Duration::from_secs(1)).await;
        }
    }
}
