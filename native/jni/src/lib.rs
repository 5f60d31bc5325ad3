//! The library that the JVM loads: the methods of `io.ferro.jni.Native`, which documents them.

mod boundary;
mod executions;
mod host;
mod kept;
mod logger;
mod remote;
mod start;

use ferro_exec::{BlockRun, Error, Execution};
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
        executions::open(decode(env, &plan)?, host::JavaHost::new(env, &host)?, task)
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
        let advance = if for_host == 0 { Execution::advance } else { Execution::advance_for_host };
        let rows = executions::with(handle, advance)?;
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
extern "system" fn Java_io_ferro_jni_Native_packPartitions<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    handle: jlong,
) -> JObjectArray<'a> {
    guard(&mut env, |env| {
        let partitions = executions::with(handle, |execution| execution.pack_partitions())?;
        byte_arrays(env, partitions.into_iter().map(Ok))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_writeResident<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    handle: jlong,
    shuffle: jint,
    map: jlong,
) -> JLongArray<'a> {
    guard(&mut env, |env| {
        let (sizes, rows) =
            executions::with(handle, |execution| execution.write_resident(shuffle, map))?;
        long_array(env, sizes.into_iter().chain([rows]))
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_metrics<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    handle: jlong,
) -> JLongArray<'a> {
    guard(&mut env, |env| {
        let metrics = executions::with(handle, |execution| Ok(execution.metrics()))?.into_iter();
        long_array(
            env,
            metrics.flat_map(|m| {
                [m.rows, m.nanoseconds, m.copied_bytes, m.peak_bytes, m.spilled_bytes]
            }),
        )
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_close(mut env: JNIEnv, _: JClass, handle: jlong) {
    guard(&mut env, |_| {
        executions::close(handle);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "system" fn Java_io_ferro_jni_Native_packResident<'a>(
    mut env: JNIEnv<'a>,
    _: JClass,
    shuffle: jint,
    map: jlong,
    start: jint,
    end: jint,
) -> JObjectArray<'a> {
    guard(&mut env, |env| {
        let engine = start::engine()?;
        let run = BlockRun { map, partitions: start as usize..end as usize };
        match engine.shuffles.pack(&engine.device.stream(), shuffle, &run) {
            Err(Error::LostMapOutput { .. }) => Ok(JObjectArray::default()),
            packed => byte_arrays(env, packed?.into_iter().map(|bytes| Ok(Some(bytes)))),
        }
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
