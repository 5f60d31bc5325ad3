//! The library that the JVM loads: the methods of `io.ferro.jni.Native`, which documents them.

mod boundary;
mod executions;
mod host;
mod kept;
mod logger;
mod remote;
mod resident;
mod start;

use std::rc::Rc;

use ferro_device::Cancellation;
use ferro_exec::{Execution, MapSummary, Totals};
use jni::JNIEnv;
use jni::objects::{JByteArray, JClass, JLongArray, JObject, JObjectArray, JString};
use jni::sys::{jboolean, jint, jlong};

use crate::boundary::{byte_array, byte_arrays, decode, guard, long_array};

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_start<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    config: JByteArray,
) -> JString<'a> {
    guard(&mut env, |env| {
        logger::install(env)?;
        let description = start::start(&decode(env, &config)?)?;
        Ok(env.new_string(description)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_stop(mut env: JNIEnv, _: JClass) {
    guard(&mut env, |_| {
        start::stop();
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_open(
    mut env: JNIEnv,
    _: JClass,
    plan: JByteArray,
    host: JObject,
    task: jlong,
) -> jlong {
    guard(&mut env, |env| {
        let (plan, host) = (decode(env, &plan)?, host::JavaHost::new(env, &host)?);
        let engine = start::engine()?;
        let cancellation = Cancellation::new(&engine.device)?;
        Ok(executions::open(cancellation.clone(), move || {
            let stream = engine.device.task_stream(format!("task {task}"), &cancellation)?;
            let host = Rc::new(host);
            let execution = Execution::open(engine, stream, Rc::clone(&host) as _, plan)?;
            Ok(executions::Open { execution, raise: Box::new(move |error| host.raise(error)) })
        })?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_next(
    mut env: JNIEnv,
    _: JClass,
    handle: jlong,
    for_host: jboolean,
) -> jint {
    guard(&mut env, |_| {
        let rows = executions::with(handle, |execution| execution.advance(for_host != 0))?;
        Ok(rows.map_or(-1, |rows| rows as jint))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_pack<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    handle: jlong,
) -> JByteArray<'a> {
    guard(&mut env, |env| {
        let bytes = executions::with(handle, |execution| {
            Ok(execution.current()?.pack(execution.stream())?)
        })?;
        byte_array(env, &bytes)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_nextPartitions<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    handle: jlong,
) -> JObjectArray<'a> {
    guard(&mut env, |env| match executions::with(handle, Execution::next_partitions)? {
        Some(partitions) => byte_arrays(env, partitions.into_iter()),
        None => Ok(JObjectArray::default()),
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_writeResident(
    mut env: JNIEnv,
    _: JClass,
    handle: jlong,
    shuffle: jint,
    map: jlong,
) {
    guard(&mut env, |_| {
        Ok(executions::with(handle, |execution| execution.write_resident(shuffle, map))?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_mapSummary<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    handle: jlong,
) -> JLongArray<'a> {
    guard(&mut env, |env| {
        let (MapSummary { bytes, rows, text_bytes }, totals) =
            executions::with(handle, |execution| {
                Ok((execution.map_summary()?.clone(), execution.totals()))
            })?;
        long_array(env, [rows, text_bytes, totals.checksum as usize].into_iter().chain(bytes))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_cancel(mut env: JNIEnv, _: JClass, handle: jlong) {
    guard(&mut env, |_| {
        executions::cancel(handle);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_close<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    handle: jlong,
) -> JLongArray<'a> {
    guard(&mut env, |env| {
        let Some(execution) = executions::close(handle) else { return Ok(JLongArray::default()) };
        let Totals { file_bytes, input_rows, resident_rows, .. } = execution.totals();
        let counters = execution.stream().counters();
        let totals = [file_bytes, input_rows, resident_rows, counters.peak, counters.spilled];
        let each = execution.metrics().into_iter();
        let each = each
            .flat_map(|m| [m.rows, m.nanoseconds, m.copied_bytes, m.peak_bytes, m.spilled_bytes]);
        long_array(env, totals.into_iter().chain(each))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_expand<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    compact: JByteArray,
) -> JByteArray<'a> {
    guard(&mut env, |env| {
        let packed = ferro_column::compact::expand(&env.convert_byte_array(compact)?)?;
        Ok(env.byte_array_from_slice(&packed)?)
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_dropShuffle(mut env: JNIEnv, _: JClass, shuffle: jint) {
    guard(&mut env, |_| {
        if let Ok(engine) = start::engine() {
            engine.shuffles.remove(shuffle);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_retireShuffle(
    mut env: JNIEnv,
    _: JClass,
    shuffle: jint,
) {
    guard(&mut env, |_| {
        if let Ok(engine) = start::engine() {
            engine.shuffles.retire(shuffle);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_dropBroadcast(mut env: JNIEnv, _: JClass, id: jlong) {
    guard(&mut env, |_| {
        if let Ok(engine) = start::engine() {
            engine.broadcasts.remove(id);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_usage<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
) -> JLongArray<'a> {
    guard(&mut env, |env| {
        let usage = start::engine()?.device.usage();
        let values = [usage.device_limit, usage.device_used, usage.host_used, usage.disk_used];
        long_array(env, values.into_iter())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_isGpuLost(_: JNIEnv, _: JClass) -> jboolean {
    ferro_device::is_gpu_lost().into()
}
