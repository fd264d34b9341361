//! The pairings that a node holds, and the peers that they belong to.

use anyhow::{Result, ensure};
use gaussip::keys::{KeyStore, Peer};
use gaussip::link::Address;
use gaussip_crypto::Pairing;

/// One entry for each pairing, in the node's order.
pub(crate) struct Contacts {
    store: KeyStore,
    entries: Vec<Contact>,
}

pub(crate) struct Contact {
    pub(crate) name: String,
    pub(crate) has_address: bool,
    pairing: Pairing,
}

/// The store's peers, of which there must be some.
pub(crate) fn paired_peers(store: &KeyStore) -> Result<Vec<Peer>> {
    let peers = store.peers()?;
    ensure!(
        !peers.is_empty(),
        "nobody is paired with this home; run `gaussip pair --listen` first"
    );
    Ok(peers)
}

impl Contacts {
    pub(crate) fn new(store: KeyStore, peers: &[Peer]) -> Self {
        let contacts = |peer: &Peer| -> Vec<Contact> {
            let (name, has_address) = (&peer.name, peer.address.is_some());
            let contact = |pairing| Contact { name: name.clone(), has_address, pairing };
            peer.pairings().cloned().map(contact).collect()
        };
        Self { store, entries: peers.iter().flat_map(contacts).collect() }
    }

    /// What the store holds now.
    pub(crate) fn reloaded(&self) -> Result<Self> {
        Ok(Self::new(self.store.clone(), &self.store.peers()?))
    }

    pub(crate) fn has_same_pairings(&self, other: &Self) -> bool {
        let fingerprint = |contact: &Contact| contact.pairing.fingerprint();
        self.entries.iter().map(fingerprint).eq(other.entries.iter().map(fingerprint))
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn pairings(&self) -> Vec<Pairing> {
        self.entries.iter().map(|contact| contact.pairing.clone()).collect()
    }

    /// Whether the pairing at `index` has left the store. One that cannot be read tells nothing.
    pub(super) fn is_forgotten(&self, index: usize) -> bool {
        matches!(self.store.holds(self.entries[index].pairing.fingerprint()), Ok(false))
    }

    /// Notes that the pairing at `index` works, and where its peer listens.
    pub(super) fn record_call(&self, index: usize, address: Option<&Address>) -> Result<()> {
        let used = self.entries[index].pairing.fingerprint();
        self.store.record_call(used, address.map(Address::to_string))
    }
}

impl std::ops::Index<usize> for Contacts {
    type Output = Contact;

    fn index(&self, index: usize) -> &Contact {
        &self.entries[index]
    }
}
