//! The methods of `io.ferro.jni.Kept`, which documents them.

use ferro_column::packed::Packed;
use ferro_column::{Batch, Parcel};
use ferro_exec::{CachedBatch, Engine, arrow};
use ferro_plan::{DataType, Shape};
use jni::JNIEnv;
use jni::objects::{JByteArray, JClass, JIntArray, JLongArray};
use jni::sys::{jint, jlong};

use crate::boundary::{Result, byte_array, decode, guard, long_array};
use crate::{executions, start};

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Kept_next<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    handle: jlong,
) -> JLongArray<'a> {
    guard(&mut env, |env| match executions::with(handle, |execution| execution.next_cached())? {
        Some(batch) => keep(env, &*start::engine()?, batch),
        None => Ok(JLongArray::default()),
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Kept_pack<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    id: jlong,
    columns: JIntArray,
    first: jint,
) -> JByteArray<'a> {
    guard(&mut env, |env| {
        let (engine, columns) = (start::engine()?, positions(&ints(env, &columns)?));
        let packed =
            engine.cached.get(id)?.pack(&engine.device.stream()?, &columns, first as usize);
        byte_array(env, &packed?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Kept_beside<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    id: jlong,
    first: jint,
    packed: JByteArray,
    from: jint,
    types: JByteArray,
) -> JLongArray<'a> {
    guard(&mut env, |env| {
        let (engine, bytes) = (start::engine()?, env.convert_byte_array(&packed)?);
        let (stream, cached) = (engine.device.stream()?, engine.cached.get(id)?);
        let packed = Packed::parse(&bytes, &decode::<Vec<DataType>>(env, &types)?)?;
        let (first, from) = (first as usize, from as usize);
        let end = packed.rows().min(from + cached.rows() - first);
        let more = Batch::unpack(&stream, &[packed.slice(from..end)])?;
        keep(env, &engine, cached.beside(&stream, first, &more)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Kept_parcelOf(
    mut env: JNIEnv,
    _: JClass,
    id: jlong,
    start: jint,
    end: jint,
    shapes: JByteArray,
) -> jlong {
    guard(&mut env, |env| {
        let shapes: Vec<Shape> = decode(env, &shapes)?;
        let engine = start::engine()?;
        let (stream, cached) = (engine.device.stream()?, engine.cached.get(id)?);
        let columns: Vec<_> = (0..cached.width()).collect();
        let batch = cached.load(&stream, &columns, start as usize..end as usize)?;
        // SAFETY: the plugin gives the shapes of the columns that it had computed.
        Ok(engine.parcels.insert(unsafe { arrow::export(&stream, &batch, &shapes)? }))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Kept_emptyParcel(
    mut env: JNIEnv,
    _: JClass,
    request: JByteArray,
) -> jlong {
    guard(&mut env, |env| {
        let engine = start::engine()?;
        Ok(engine
            .parcels
            .insert(Parcel::empty(&engine.device.stream()?, &env.convert_byte_array(&request)?)?))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Kept_label<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    parcel: jlong,
) -> JByteArray<'a> {
    guard(&mut env, |env| byte_array(env, &start::engine()?.parcels.get(parcel)?.label()))
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Kept_unwrap<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    parcel: jlong,
    shapes: JByteArray,
) -> JLongArray<'a> {
    guard(&mut env, |env| {
        let engine = start::engine()?;
        let stream = engine.device.stream()?;
        let shapes: Vec<Shape> = decode(env, &shapes)?;
        let batch = arrow::import(&stream, &*engine.parcels.get(parcel)?, &shapes)?;
        keep(env, &engine, CachedBatch::new(&stream, &batch)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Kept_drop(mut env: JNIEnv, _: JClass, id: jlong) {
    guard(&mut env, |_| {
        if let Ok(engine) = start::engine() {
            engine.cached.remove(id);
            engine.parcels.remove(id);
        }
        Ok(())
    })
}

fn keep<'a>(env: &JNIEnv<'a>, engine: &Engine, batch: CachedBatch) -> Result<JLongArray<'a>> {
    let (rows, bytes) = (batch.rows(), batch.bytes());
    long_array(env, [engine.cached.insert(batch) as usize, rows, bytes].into_iter())
}

/// What `TaskHost.next` means by an `int[]`.
pub fn piece(env: &JNIEnv, array: &JIntArray) -> jni::errors::Result<ferro_exec::Piece> {
    let values = ints(env, array)?;
    let id = i64::from(values[0]) << 32 | i64::from(values[1] as u32);
    Ok(ferro_exec::Piece::Cached { id, columns: positions(&values[2..]) })
}

fn ints(env: &JNIEnv, array: &JIntArray) -> jni::errors::Result<Vec<i32>> {
    let mut values = vec![0; env.get_array_length(array)? as usize];
    env.get_int_array_region(array, 0, &mut values)?;
    Ok(values)
}

fn positions(values: &[i32]) -> Vec<usize> {
    values.iter().map(|&value| value as usize).collect()
}
