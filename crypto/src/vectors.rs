//! Published test vectors, which are read from `$GAUSSIP_DATA/vectors`.

use std::vec::Vec;

use serde_json::Value;

pub(crate) fn load(name: &str) -> Option<Value> {
    let Some(data) = std::env::var_os("GAUSSIP_DATA") else {
        std::eprintln!("skipped: GAUSSIP_DATA is not set, so there is no {name}");
        return None;
    };
    let path = std::path::Path::new(&data).join("vectors").join(name);
    Some(serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap())
}

pub(crate) fn bytes(digits: &Value) -> Vec<u8> {
    hex::decode(digits.as_str().unwrap()).unwrap()
}
