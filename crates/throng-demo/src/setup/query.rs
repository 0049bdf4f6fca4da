//! Reading and writing the settings as the query of a URL.

use throng::Method;

use super::{DEFAULT_SEED, KEYS, SceneChoice, Setup};

impl Setup {
    /// Parses the part of a URL after the `?`. Returns the valid settings, and an error for each invalid one.
    pub fn from_query(query: &str) -> (Self, Vec<anyhow::Error>) {
        let mut setup = Self::default();
        let mut pairs: Vec<_> = form_urlencoded::parse(query.as_bytes()).collect();
        // Unknown keys are ignored, since sites that a link passes through add their own.
        pairs.retain(|(key, _)| KEYS.iter().any(|(known, ..)| known == key));
        pairs.sort_by_key(|(key, _)| key != "scene");
        let errors = pairs.iter().filter_map(|(key, value)| setup.set(key, value).err()).collect();
        (setup, errors)
    }

    /// Formats the settings as a query, leaving out those that have their default value. No value needs
    /// escaping.
    pub fn to_query(mut self) -> String {
        let Self { choice: SceneChoice { scene, count, seed }, engine, is_paused, .. } = self;
        let shown: Vec<&str> =
            self.overlays.switches().into_iter().filter_map(|(name, is_on)| is_on.then_some(name)).collect();
        let yes_or_no = |is_on| String::from(if is_on { "yes" } else { "no" });
        let values: [(&str, Option<String>); KEYS.len()] = [
            ("scene", Some(scene.name.into())),
            ("count", (count != scene.count).then(|| count.to_string())),
            ("seed", (seed != DEFAULT_SEED).then(|| seed.to_string())),
            ("method", (engine.method != Method::Auto).then(|| engine.method.name().into())),
            ("substeps", engine.substeps.map(|count| count.to_string())),
            ("particle-substeps", engine.particle_substeps.map(|count| count.to_string())),
            ("sleep", engine.sleep.map(yes_or_no)),
            ("pour-rate", engine.pour_rate.map(|rate| rate.to_string())),
            ("show", (!shown.is_empty()).then(|| shown.join(","))),
            ("joints", self.overlays.joints.map(yes_or_no)),
            ("paused", is_paused.then(|| yes_or_no(true))),
        ];
        let pairs = values.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value?)));
        pairs.collect::<Vec<String>>().join("&")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_keeps_every_setting() {
        let query = "scene=heap-3d&count=90&seed=7&method=cached-bvh&substeps=8&particle-substeps=3\
                     &sleep=no&pour-rate=20&show=cells,sleep&joints=no&paused=yes";
        let (setup, errors) = Setup::from_query(query);
        assert!(errors.is_empty() && setup.is_paused && setup.overlays.cells && !setup.overlays.boxes);
        assert_eq!((setup.choice.count, setup.engine.method), (90, Method::CachedBvh));
        assert_eq!(setup.to_query(), query);
        assert_eq!(Setup::default().to_query(), "scene=fountain");
    }

    #[test]
    fn a_bad_value_is_named_and_the_rest_is_kept() {
        let (setup, errors) =
            Setup::from_query("count=50&utm_source=x&method=magic&show=boxes%2Ccells&scene=heap&substeps=0");
        assert_eq!(setup.to_query(), "scene=heap&count=50&show=cells,boxes");
        let errors: Vec<String> = errors.iter().map(|error| format!("{error:#}")).collect();
        assert!(errors[0].starts_with("method=magic: expected one of auto, brute"), "{errors:?}");
        assert_eq!(errors[1..], ["substeps=0: expected a whole number from 1 to 64"]);
    }
}
