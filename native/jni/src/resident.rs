//! The methods of `io.ferro.jni.Resident`, which documents them.

use ferro_exec::{Address, BlockRun, Error};
use jni::JNIEnv;
use jni::objects::{JClass, JObject, JString};
use jni::sys::{jboolean, jint, jlong};

use crate::boundary::{Result, guard, lend};
use crate::start;

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Resident_pack(
    mut env: JNIEnv,
    _: JClass,
    shuffle: jint,
    map: jlong,
    start: jint,
    end: jint,
    share: jint,
    shares: jint,
    sink: JObject,
) -> jboolean {
    guard(&mut env, |env| {
        let (engine, share) = (start::engine()?, (share as usize, shares as usize));
        let run = BlockRun { map, partitions: start as usize..end as usize };
        let send = |batch: &mut [u8]| {
            lend(env, batch, &sink, "take").map_err(|cause| Error::Request(cause.to_string()))
        };
        match engine.shuffles.pack(&engine.device.stream()?, (shuffle, run), share, send) {
            Err(Error::LostMapOutput { .. }) => Ok(false.into()),
            packed => Ok(packed.map(|()| true.into())?),
        }
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Resident_listen(
    mut env: JNIEnv,
    _: JClass,
    name: JString,
    secret: JString,
) {
    guard(&mut env, |env| Ok(ferro_exec::listen(&start::engine()?, address(env, &name, &secret)?)?))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Resident_meet(
    mut env: JNIEnv,
    _: JClass,
    number: jint,
    name: JString,
    secret: JString,
) {
    guard(&mut env, |env| {
        let (engine, address) = (start::engine()?, address(env, &name, &secret)?);
        Ok(engine.neighbours.meet(&engine.device.stream()?, number as usize, &address)?)
    })
}

fn address(env: &mut JNIEnv, name: &JString, secret: &JString) -> Result<Address> {
    Ok(Address { name: env.get_string(name)?.into(), secret: env.get_string(secret)?.into() })
}
