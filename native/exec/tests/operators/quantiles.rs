//! `percentile_approx`, through Spark's buffer.

use fastrand::Rng;
use ferro_compute::Reduction;
use ferro_compute::accumulators::Quantiles;
use ferro_exec::plan::{Aggregate, Operator};
use ferro_plan::DataType::{Float64, Int32};
use ferro_plan::Scalar;

use crate::harness::{Task, engine};

#[test]
fn each_rank_is_within_the_error() {
    let (engine, mut rng) = (engine(16 << 20), Rng::with_seed(8));
    let fractions = vec![0.0, 0.1, 0.5, 0.77, 1.0];
    for (error, distinct) in [(0.01, 1 << 30), (0.05, 40), (0.0001, 1 << 30)] {
        let groups = [20_000, 300, 2, 1].map(|size| {
            let mut values: Vec<_> = (0..size).map(|_| f64::from(rng.i32(0..distinct))).collect();
            values.sort_by(f64::total_cmp);
            values
        });
        let row = |key, &value| vec![Scalar::Int(key), Scalar::Float(value)];
        let mut rows: Vec<_> = (0..)
            .zip(&groups)
            .flat_map(|(key, values)| values.iter().map(move |value| row(key, value)))
            .collect();
        rng.shuffle(&mut rows);

        let mut task = Task::new(&engine);
        let half = |input, fractions: Option<Vec<f64>>| {
            let merges = fractions.is_some();
            let reductions =
                vec![Reduction::Quantiles(Quantiles { input: 1, merges, error, fractions })];
            Operator::Aggregate(Aggregate { input, keys: vec![0], reductions, partial: !merges })
        };
        let partial = half(task.input(&[Int32, Float64], &rows), None);
        let results = task.run(half(Box::new(partial), Some(fractions.clone()))).unwrap();
        assert_eq!(results.len(), groups.len());
        for result in results {
            let [Scalar::Int(key), found @ ..] = &result[..] else { panic!("{result:?}") };
            let values = &groups[*key as usize];
            let (count, slack) = (values.len(), (error * values.len() as f64) as usize);
            for (fraction, found) in fractions.iter().zip(found) {
                let at = ((fraction * count as f64).ceil() as usize).max(1) - 1;
                let slack = if at == 0 || at == count - 1 { 0 } else { slack };
                let allowed =
                    values[at.saturating_sub(slack)]..=values[(at + slack).min(count - 1)];
                assert!(
                    matches!(found, Scalar::Float(it) if allowed.contains(it)),
                    "{fraction} of {key}"
                );
            }
        }
    }
}
