//! Sends Rust's log to Spark's.

use jni::objects::GlobalRef;
use jni::{JNIEnv, JavaVM};
use log::{Level, LevelFilter, Log, Metadata, Record};

struct Slf4j {
    vm: JavaVM,
    logger: GlobalRef,
}

pub fn install(env: &mut JNIEnv) -> jni::errors::Result<()> {
    let name = env.new_string("io.ferro")?;
    let signature = "(Ljava/lang/String;)Lorg/slf4j/Logger;";
    let logger = env.call_static_method(
        "org/slf4j/LoggerFactory",
        "getLogger",
        signature,
        &[(&name).into()],
    )?;
    let logger = Slf4j { vm: env.get_java_vm()?, logger: env.new_global_ref(logger.l()?)? };
    // An earlier Spark context in this JVM may have installed one, which serves as well.
    if log::set_logger(Box::leak(Box::new(logger))).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
    Ok(())
}

impl Slf4j {
    fn send(&self, record: &Record) -> jni::errors::Result<()> {
        let mut env = self.vm.attach_current_thread_as_daemon()?;
        if env.exception_check()? {
            return Ok(());
        }
        let method = match record.level() {
            Level::Error => "error",
            Level::Warn => "warn",
            _ => "info",
        };
        env.with_local_frame(4, |env| {
            let message = env.new_string(record.args().to_string())?;
            match env.call_method(
                &self.logger,
                method,
                "(Ljava/lang/String;)V",
                &[(&message).into()],
            ) {
                Ok(_) => Ok(()),
                Err(_) => env.exception_clear(),
            }
        })
    }
}

impl Log for Slf4j {
    fn enabled(&self, metadata: &Metadata) -> bool {
        // The `jni` crate logs too, and would come back here.
        metadata.target().starts_with("ferro")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            let _ = self.send(record);
        }
    }

    fn flush(&self) {}
}
