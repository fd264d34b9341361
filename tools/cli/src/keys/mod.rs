//! The key store: the peers that this home is paired with.
//!
//! A change locks the home, reads the store afresh, and renames a complete new file over it. So
//! readers need no lock, and two commands at once lose nothing of each other's.

mod format;

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use gaussip_crypto::{Fingerprint, Pairing, Rng};
use zeroize::Zeroizing;

pub use self::format::Peer;

const STORE_FILE: &str = "peers.keys";
const LOCK_FILE: &str = "peers.lock";
const MAX_PEERS: usize = 1000;
/// More than [`MAX_PEERS`] can fill.
const MAX_STORE_BYTES: u64 = 1 << 20;
const MAX_NAME_BYTES: usize = 64;

/// A generator seeded by the operating system.
pub fn system_rng() -> Result<Rng> {
    let mut seed = Zeroizing::new([0; 32]);
    getrandom::fill(&mut *seed).context("the operating system gives no random numbers")?;
    Ok(Rng::new(*seed))
}

/// A value parser for the name of a peer.
pub fn parse_name(text: &str) -> Result<String, String> {
    let name = text.trim();
    let fits = (1..=MAX_NAME_BYTES).contains(&name.len());
    if !fits || name.starts_with('-') || name.contains(char::is_control) {
        return Err(format!(
            "choose a name of 1 to {MAX_NAME_BYTES} printable bytes that does not start with -"
        ));
    }
    Ok(name.into())
}

impl Peer {
    /// Its pairings, latest first. A listener accepts each of them, and a caller tries them in turn.
    pub fn pairings(&self) -> impl Iterator<Item = &Pairing> {
        std::iter::once(&self.pairing).chain(&self.previous)
    }

    /// Whether one of its pairings has this fingerprint.
    pub fn has(&self, fingerprint: Fingerprint) -> bool {
        self.pairings().any(|pairing| pairing.fingerprint() == fingerprint)
    }

    /// Whether `name`, as typed, names this peer.
    pub fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.trim().to_lowercase()
    }
}

/// The name under which to store a new pairing.
#[derive(Clone, Copy, Debug)]
pub enum Naming<'a> {
    /// The user chose it. A peer of that name gets the new pairing beside its old one.
    Chosen(&'a str),
    /// It is a default. If it is taken, a number is added: a newcomer never replaces a peer.
    Numbered(&'a str),
    /// The peer suggested it. It is reduced to letters, digits and dashes, and then numbered.
    Suggested(&'a str),
}

/// The key store of one home. It holds no keys itself: each call reads the file.
#[derive(Clone, Debug)]
pub struct KeyStore {
    home: PathBuf,
}

impl KeyStore {
    /// The store in the folder `home`. Neither need exist yet.
    pub fn new(home: impl Into<PathBuf>) -> Self {
        Self { home: home.into() }
    }

    /// Every peer, in the order of pairing. Warns if other users can read the keys.
    pub fn peers(&self) -> Result<Vec<Peer>> {
        #[cfg(unix)]
        self.warn_if_exposed();
        self.read()
    }

    /// When the store was last replaced, wherever a link to it leads.
    pub fn changed_at(&self) -> Option<SystemTime> {
        fs::metadata(self.home.join(STORE_FILE)).and_then(|store| store.modified()).ok()
    }

    /// Whether the store still holds a pairing.
    pub fn holds(&self, fingerprint: Fingerprint) -> Result<bool> {
        Ok(self.read()?.iter().any(|peer| peer.has(fingerprint)))
    }

    /// Fails now if a pairing could not be stored later. Creates the home, and returns its peers.
    pub fn check_writable(&self) -> Result<Vec<Peer>> {
        self.lock()?;
        self.peers()
    }

    /// Stores a pairing, and returns its peer as stored.
    pub fn add(&self, naming: Naming, pairing: Pairing, address: Option<String>) -> Result<Peer> {
        self.change(|peers| {
            let name = match naming {
                Naming::Chosen(name) => name.to_owned(),
                Naming::Numbered(name) => unused_name(peers, name),
                Naming::Suggested(name) => unused_name(peers, &plain_name(name)),
            };
            if let Some(peer) = peers.iter_mut().find(|peer| peer.is_named(&name)) {
                let replaced = std::mem::replace(&mut peer.pairing, pairing);
                // If there is an older one still, `replaced` never worked and that one may.
                peer.previous.get_or_insert(replaced);
                peer.address = address.or(peer.address.take());
                return Ok(peer.clone());
            }
            ensure!(peers.len() < MAX_PEERS, "this home has {MAX_PEERS} peers; forget one first");
            let peer = Peer { name, address, pairing, previous: None };
            peers.push(peer.clone());
            Ok(peer)
        })
    }

    /// Notes that a call was confirmed under a pairing, and the address at which to call that peer
    /// next. If the pairing is the peer's latest, the previous one is removed.
    pub fn record_call(&self, used: Fingerprint, address: Option<String>) -> Result<()> {
        self.change(|peers| {
            // The peer may have been forgotten since the call began.
            if let Some(peer) = peers.iter_mut().find(|peer| peer.has(used)) {
                peer.address = address.or(peer.address.take());
                if peer.pairing.fingerprint() == used {
                    peer.previous = None;
                }
            }
            Ok(())
        })
    }

    /// Removes a peer with all its keys, and returns it.
    pub fn forget(&self, name: &str) -> Result<Peer> {
        let position = |peers: &[Peer]| {
            let index = peers.iter().position(|peer| peer.is_named(name));
            index.with_context(|| format!("no peer is named {name}; `gaussip peers` lists them"))
        };
        // Looking first keeps a mistyped name or home from creating anything.
        position(&self.read()?)?;
        self.change(|peers| Ok(peers.remove(position(peers)?)))
    }

    fn change<T>(&self, edit: impl FnOnce(&mut Vec<Peer>) -> Result<T>) -> Result<T> {
        let _lock = self.lock()?;
        let mut peers = self.read()?;
        let before = format::encode(&peers)?;
        let result = edit(&mut peers)?;
        let after = format::encode(&peers)?;
        if after != before {
            self.replace(&after).with_context(|| self.cannot_write())?;
        }
        Ok(result)
    }

    fn read(&self) -> Result<Vec<Peer>> {
        let path = self.home.join(STORE_FILE);
        let name = path.display();
        match read_secret(&path) {
            Ok(bytes) => format::decode(&bytes).with_context(|| format!("cannot use {name}")),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(error)
                .with_context(|| format!("cannot read {name}; check --home and who owns it")),
        }
    }

    /// Waits for the other commands that change this home. The lock ends with the file.
    fn lock(&self) -> Result<File> {
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        let locked = folder.recursive(true).create(&self.home).and_then(|()| {
            let file = private_file().create(true).open(self.home.join(LOCK_FILE))?;
            file.lock().map(|()| file)
        });
        locked.with_context(|| self.cannot_write())
    }

    fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        // A link may lead to a safer disk, where the keys must stay.
        let store = self.home.join(STORE_FILE);
        let store = if store.is_symlink() { fs::canonicalize(store)? } else { store };
        // The draft has one name, so the keys in one that a crash left go with the next change.
        let draft = tempfile::TempPath::try_from_path(store.with_added_extension("new"))?;
        let _ = fs::remove_file(&draft);
        let mut file = private_file().create_new(true).open(&draft)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        draft.persist(&store)?;
        #[cfg(unix)]
        File::open(store.with_file_name("."))?.sync_all()?;
        Ok(())
    }

    fn cannot_write(&self) -> String {
        let home = self.home.display();
        format!("cannot store keys in {home}; check that it is a writable folder with room")
    }

    #[cfg(unix)]
    fn warn_if_exposed(&self) {
        use std::os::unix::fs::MetadataExt;
        let path = self.home.join(STORE_FILE);
        if fs::metadata(&path).is_ok_and(|file| file.is_file() && file.mode() & 0o077 != 0) {
            let name = crate::terminal::printable(&path.display().to_string());
            crate::note!("warning: {name} is open to other users; run chmod 600 on it");
        }
    }
}

fn private_file() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// Reads into a buffer that never grows, since growing would leave a copy that is not wiped.
fn read_secret(path: &Path) -> io::Result<Zeroizing<Vec<u8>>> {
    let mut file = File::open(path)?;
    let mut bytes = Zeroizing::new(vec![0; file.metadata()?.len().min(MAX_STORE_BYTES) as usize]);
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// `suggestion` without what could pass for an address or an option.
fn plain_name(suggestion: &str) -> String {
    let words = suggestion.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty());
    let name = words.collect::<Vec<_>>().join("-");
    if name.is_empty() { "peer".into() } else { name }
}

fn unused_name(peers: &[Peer], stem: &str) -> String {
    let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|n| format!("{stem}-{n}")));
    let is_free = |name: &String| !peers.iter().any(|peer| peer.is_named(name));
    names.find(is_free).expect("there are more numbers than peers")
}
