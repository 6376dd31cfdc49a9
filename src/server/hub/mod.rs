//! The server of `runform serve`: it takes shards' streams, joins them into runs and shows those.

mod access;
mod api;
mod dashboard;
mod failure;
mod joining;
mod reports;

use std::io::Write;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::routing::get;
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use self::access::Access;
use self::joining::Joining;
use self::reports::Reports;
use crate::files;
use crate::settings::Project;
use crate::shutdown;
use crate::store::Store;

const TICK: Duration = Duration::from_millis(250);
/// How long requests that are under way get at a shutdown. Their senders repeat them anyway.
const GRACE: Duration = Duration::from_secs(5);
/// Each thread keeps memory of its own, and the work is for the processor.
const BLOCKING_THREADS: usize = 32;

struct Hub {
    project: Project,
    store: Store,
    joining: Joining,
    reports: Reports,
}

/// Prints its address, and serves until Ctrl-C. A run that is silent for `patience` is stored as it is.
pub fn serve(project: Project, host: &str, port: u16, patience: Duration) -> Result<()> {
    let addresses = (host.trim_matches(['[', ']']), port).to_socket_addrs().ok();
    let address = addresses.and_then(|found| found.min_by_key(SocketAddr::is_ipv6));
    let address = address.with_context(|| format!("cannot listen on `{host}`: it is no address or known name"))?;
    let access = Access::for_address(address)?;

    let folder = project.root.join(".testform").join("server");
    files::create_ignored_folder(&folder)?;
    let lock =
        std::fs::File::create(folder.join("lock")).with_context(|| format!("cannot write in {}", folder.display()))?;
    ensure!(lock.try_lock().is_ok(), "another `runform serve` is using {}", folder.display());
    let store = Store::of(&project.root);
    let hub = Arc::new(Hub {
        joining: Joining::resume(&store, folder.join("streams"), patience)?,
        reports: Reports::new(&project, folder.join("reports"))?,
        project,
        store,
    });

    let (serving, stopped) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let hub = &hub;
        scope.spawn(move || {
            while stopped.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                hub.joining.store_due(&hub.reports, false);
                hub.reports.tidy();
            }
            hub.joining.store_due(&hub.reports, true);
        });
        let _serving = serving;
        let runtime =
            tokio::runtime::Builder::new_multi_thread().max_blocking_threads(BLOCKING_THREADS).enable_all().build()?;
        let served = runtime.block_on(listen(address, router(hub.clone(), access)));
        runtime.shutdown_timeout(GRACE);
        served
    })
}

fn router(hub: Arc<Hub>, access: Access) -> Router {
    let guarded = api::routes(hub.clone()).merge(dashboard::routes(hub.clone())).merge(reports::routes(hub));
    access.guard(guarded).route("/health", get(async || "ok\n"))
}

async fn listen(address: SocketAddr, router: Router) -> Result<()> {
    let stop = shutdown::requested()?;
    let listener = TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))?;
    let _ = writeln!(std::io::stdout(), "http://{}/", listener.local_addr()?);
    let (stopping, is_stopping) = oneshot::channel::<()>();
    let served = axum::serve(listener, router).with_graceful_shutdown(async { drop(is_stopping.await) });
    tokio::select! {
        served = served => Ok(served?),
        () = async {
            stop.await;
            drop(stopping);
            tokio::time::sleep(GRACE).await;
        } => Ok(()),
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
