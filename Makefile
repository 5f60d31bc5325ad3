# make demo         build, then run a few TPC-DS queries on plain Spark and on Ferro
# make jar          dist/ferro-spark4.1.jar, for Turing and later; RELEASE=0 for sm_90 alone, CUDA=0 for no GPU
#                   SPARK=3.5, 4.0, 4.2 or 4.3 builds the jar for that version instead
# make jars         the jars for all versions of Spark
# make wheel        the Python package with those jars, or with the one that FERRO_JAR names, in dist/
# make test         everything that CI runs; needs no GPU
# make test-matrix  all SQL cases, random queries and TPC-DS on each other version of Spark
# make sql-tests    Spark's own SQL query tests, with Ferro off and on; options go in SQL_TESTS
# make spark-suites Spark's own Scala suites, with the plugin on; options go in SPARK_SUITES
# make test-standalone  jobs on a real master and workers in network namespaces; needs root
# make test-yarn    the same jobs under YARN's mini cluster; needs root
# make gpu-bundle   dist/gpu-bundle.tar.xz, for a GPU host with Spark but no compiler or network
# make lint         check every language's format and lints; make format fixes the format
# make docs         write the generated pages in docs/
# make tools        only fetch Spark, nvcc, the linters, the TPC-DS queries and Spark's SQL tests into .tools/

.PHONY: demo jar jars wheel test gpu-bundle lint format docs tools library check-docs test-native \
        test-integration test-tpcds test-versions test-version sql-tests spark-suites test-standalone \
        test-yarn test-wheel test-matrix
.NOTPARALLEL:

CUDA ?= 1
# What users install runs on every GPU. Tests build for one, which is far quicker.
RELEASE ?= $(if $(filter demo jar jars wheel,$(MAKECMDGOALS)),1,0)
SPARK := 4.1

SPARK_VERSION := 4.1.4
OTHER_SPARKS := 3.5 4.0 4.2 4.3
PYSPARK_3.5 := 3.5.10
PYSPARK_4.0 := 4.0.5
PYSPARK_4.2 := 4.2.1
PYSPARK_4.3 := 4.3.0
ifeq ($(filter $(SPARK),4.1 $(OTHER_SPARKS)),)
  $(error SPARK is '$(SPARK)', but it must be one of $(sort 4.1 $(OTHER_SPARKS)))
endif
JAR := dist/ferro-spark$(SPARK).jar
BIN := .tools/venv/bin
VENV := .tools/venv/.installed
QUERIES := .tools/tpcds/queries
SQL_INPUTS := .tools/sql-tests
SUITE_JARS := .tools/spark-suites
TABLE_JARS := .tools/table-formats
TABLE_FORMATS := io.delta:delta-spark_4.1_2.13:4.4.1 io.delta:delta-storage:4.4.1 \
  io.delta:delta-kernel-api:4.4.1 io.delta:delta-kernel-defaults:4.4.1 \
  org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0
# The tests on an object store, and those with PyTorch, are skipped on a machine without micromamba.
FROM_CONDA := $(if $(shell command -v micromamba),.tools/object-store .tools/torch)
PACKAGES = $(shell $(BIN)/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
PYTHON_VERSION = $(shell $(BIN)/python -c 'import sysconfig; print(sysconfig.get_python_version())')
MVN := mvn --batch-mode --quiet --file jvm-plugin/pom.xml
FUZZERS = $(wildcard native/io/fuzz/*.cpp integration-tests/strings/*.cpp)
KERNELS = $(shell find kernels -name '*.h' -o -name '*.cuh' -o -name '*.cu' -o -name '*.cpp')
GENERATE_DOCS = java -cp '$(JAR):$(PACKAGES)/pyspark/jars/*' io.ferro.GenerateDocs

RELEASE_ARCHS := 75,80,86,89,90,100,120
export FERRO_CUDA_ARCHS ?= $(if $(filter 1,$(RELEASE)),$(RELEASE_ARCHS),90)

LINKER := CARGO_TARGET_$(shell uname -m | tr a-z A-Z)_UNKNOWN_LINUX_GNU_LINKER
# One set of packages and features for every cargo command, so that nothing is compiled twice.
CARGO = FERRO_NVCC='$(or $(FERRO_NVCC),$(PACKAGES)/nvidia/cu13/bin/nvcc)' \
  FERRO_PYTHON='$(CURDIR)/$(BIN)/python' $(LINKER)='$(CURDIR)/scripts/portable-linker' cargo
CARGO_FLAGS := --release --locked --workspace $(if $(filter 1,$(CUDA)),--features cuda)
CARGO_TARGETS := --lib
test test-native gpu-bundle: CARGO_TARGETS := --lib --tests --examples

# The tests use the pinned Spark, whatever else the machine has.
unexport SPARK_HOME

demo: jar $(QUERIES)
	$(BIN)/python -m tpcds --scale 1 --queries q3,q7,q15,q19,q26,q27

jar: library
	@scripts/require jdk maven
	$(MVN) --activate-profiles spark-$(SPARK) package
	mkdir -p dist
	cp jvm-plugin/target/spark-$(SPARK)/$(notdir $(JAR)) $(JAR)

jars:
	for spark in 4.1 $(OTHER_SPARKS); do $(MAKE) jar SPARK=$$spark || exit; done

wheel: $(VENV) $(if $(FERRO_JAR),,jars)
	FERRO_JAR='$(abspath $(or $(FERRO_JAR),dist))' $(BIN)/pip wheel --no-deps --wheel-dir dist .

library: $(VENV)
	@scripts/require rust c++
	$(CARGO) build $(CARGO_FLAGS) $(CARGO_TARGETS)

# CI has under an hour on two cores, so it takes samples of what the targets below run in full.
test: TESTS = -m 'not slow'
test: TPCDS_QUERIES = q3,q5,q10,q15,q20,q36,q45,q55,q70,q85
test: export VERSION_TESTS = -m smoke -k version
test: CRAMPED_QUERIES = q1,q22,q78
test: lint test-native check-docs test-integration test-tpcds test-versions test-wheel

test-native: library
	$(CARGO) test $(CARGO_FLAGS) --no-fail-fast

test-integration: jar $(SQL_INPUTS) $(FROM_CONDA) $(TABLE_JARS)
	$(BIN)/pytest $(TESTS)

test-versions:
	for spark in $(OTHER_SPARKS); do \
	  $(MAKE) test-version SPARK=$$spark CARGO_TARGETS='$(CARGO_TARGETS)' || exit; \
	done

test-matrix: $(QUERIES)
	for spark in $(OTHER_SPARKS); do \
	  $(MAKE) test-version SPARK=$$spark VERSION_TESTS='$(MATRIX_TESTS)' && \
	  $(call on-spark,$$spark) $(TPCDS) || exit; \
	done

# With the jars that are in dist/.
test-wheel: jar
	rm -rf target/wheel
	FERRO_JAR='$(CURDIR)/dist' $(BIN)/pip wheel --quiet --no-deps --wheel-dir target/wheel .
	$(BIN)/python scripts/check_wheel.py target/wheel/*.whl pyspark==$(SPARK_VERSION)

MATRIX := cases checkpoints differential json line_files orc parquet_tables parquet_write variants versions
MATRIX_TESTS := $(foreach name,$(MATRIX),integration-tests/test_$(name).py)
on-spark = PYTHONPATH="$(CURDIR)/.tools/spark-$(1)" SPARK_HOME="$(CURDIR)/.tools/spark-$(1)/pyspark"

# One of OTHER_SPARKS. Any other tests can go in VERSION_TESTS.
VERSION_TESTS ?= -m smoke
test-version: jar .tools/spark-$(SPARK)
	$(call on-spark,$(SPARK)) $(BIN)/pytest $(VERSION_TESTS)

sql-tests: jar $(SQL_INPUTS)
	PYTHONPATH=integration-tests $(BIN)/python -m sql_tests $(SQL_TESTS)

spark-suites: jar $(SUITE_JARS)
	PYTHONPATH=integration-tests $(BIN)/python -m spark_suites $(SPARK_SUITES)

test-standalone: jar
	@scripts/require unshare nsenter ip
	PYTHONPATH=integration-tests unshare --net $(BIN)/python -m standalone

test-yarn: jar .tools/yarn
	@scripts/require unshare ip
	PYTHONPATH=integration-tests unshare --net $(BIN)/python -m yarn

TPCDS = $(BIN)/python -m tpcds --scale 1 --strict --memory 4g --reuse
TPCDS_QUERIES ?= all
CRAMPED_QUERIES ?= q1,q14a,q22,q23a,q51,q64,q78,q95
CRAMPED = --queries $(CRAMPED_QUERIES) \
  --ferro-conf spark.ferro.memory.device=256m --ferro-conf spark.ferro.memory.host=256m

# Below scale 1 many answers are empty, and q90 divides by zero.
test-tpcds: jar $(QUERIES)
	$(TPCDS) --queries $(TPCDS_QUERIES)
	$(TPCDS) $(CRAMPED)
	FERRO_TEST_FAULTS=allocations=1 $(TPCDS) $(CRAMPED)

gpu-bundle: jar $(QUERIES) $(SQL_INPUTS)
	@scripts/require strip xz
	$(CARGO) build $(CARGO_FLAGS) $(CARGO_TARGETS) --message-format=json > target/artifacts.json
	$(BIN)/python scripts/gpu_bundle.py target/artifacts.json dist/gpu-bundle.tar.xz

lint: $(VENV)
	@scripts/require rust clippy rustfmt c++ jdk maven
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/python scripts/check_layers.py
	$(BIN)/clang-format --dry-run --Werror $(KERNELS) $(FUZZERS)
	$(CXX) -std=c++20 -fsyntax-only -Ikernels $(FUZZERS)
	cargo fmt --all --check
	$(MVN) spotless:check
	$(CARGO) clippy $(CARGO_FLAGS) --all-targets -- -D warnings

format: $(VENV)
	@scripts/require rust rustfmt jdk maven
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format
	$(BIN)/clang-format -i $(KERNELS) $(FUZZERS)
	cargo fmt --all
	$(MVN) spotless:apply

docs: jar
	$(GENERATE_DOCS) docs

check-docs: jar
	rm -rf target/docs && mkdir target/docs
	$(GENERATE_DOCS) target/docs
	@for page in target/docs/*; do \
	  diff -u "docs/$${page##*/}" "$$page" || { echo 'docs/ is stale: run `make docs`' >&2; exit 1; }; \
	done

tools: $(VENV) $(QUERIES) $(SQL_INPUTS)

$(VENV): scripts/requirements.txt
	@scripts/require python rust c++ jdk maven
	python3 -m venv .tools/venv
	$(BIN)/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

.tools/spark-%: | $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --upgrade --target $@.draft pyspark==$(PYSPARK_$*)
	mv $@.draft $@

# Extracts some folders of Spark's test resources into TARGET.draft.
define extract-spark-tests
	@scripts/require jdk maven
	$(MVN) org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
	  -Dartifact=org.apache.spark:spark-sql_2.13:$(SPARK_VERSION):jar:tests \
	  -DoutputDirectory='$(CURDIR)/$@.draft'
	cd $@.draft && jar --extract --file spark-sql*.jar $(1)
endef

# The query texts are under the TPC's terms, so they are taken from Spark's test resources.
$(QUERIES):
	$(call extract-spark-tests,tpcds/)
	mv $@.draft/tpcds $@
	rm -r $@.draft

$(SQL_INPUTS):
	$(call extract-spark-tests,sql-tests/inputs/ test-data/postgresql/)
	mv $@.draft/test-data/postgresql $@.draft/sql-tests/data
	mv $@.draft/sql-tests $@
	rm -r $@.draft

# The suites open their resources as files, so the jar of Spark SQL's tests is unpacked.
$(SUITE_JARS): integration-tests/spark_suites/pom.xml
	@scripts/require jdk maven
	rm -rf $@ $@.draft
	mvn --batch-mode --quiet --file $< org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \
	  -Dspark.version=$(SPARK_VERSION) -DexcludeGroupIds=org.scala-lang -DoutputDirectory='$(CURDIR)/$@.draft/jars'
	mkdir $@.draft/classes
	cd $@.draft/classes && jar --extract --file ../jars/spark-sql*.jar && rm ../jars/spark-sql*.jar
	mv $@.draft $@

# An S3 server, and the jars by which Spark reaches it.
.tools/object-store: integration-tests/object_store/pom.xml
	rm -rf $@ $@.draft
	micromamba create --quiet --yes --prefix '$(CURDIR)/$@.draft/server' --channel conda-forge seaweedfs
	mvn --batch-mode --quiet --file $< org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \
	  -DincludeScope=runtime -DexcludeGroupIds=io.netty,org.slf4j,org.apache.httpcomponents,commons-codec \
	  -DoutputDirectory='$(CURDIR)/$@.draft/jars'
	mv $@.draft $@

.tools/yarn: integration-tests/yarn/pom.xml
	rm -rf $@ $@.draft
	mvn --batch-mode --quiet --file $< org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies \
	  -DexcludeTransitive -DoutputDirectory='$(CURDIR)/$@.draft'
	mv $@.draft $@

# PyPI's PyTorch brings gigabytes of CUDA. This one needs its own C++ library, before any other is loaded.
.tools/torch: | $(VENV)
	rm -rf $@.draft
	micromamba create --quiet --yes --prefix '$(CURDIR)/$@.draft' --channel conda-forge \
	  python=$(PYTHON_VERSION) 'pytorch=*=cpu_generic*'
	mv $@.draft $@
	printf '%s\n' '$(CURDIR)/$@/lib/python$(PYTHON_VERSION)/site-packages' \
	  'import ctypes; ctypes.CDLL("$(CURDIR)/$@/lib/libstdc++.so.6")' > '$(PACKAGES)/torch.pth'

$(TABLE_JARS):
	for artifact in $(TABLE_FORMATS); do \
	  $(MVN) org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy \
	    -Dartifact=$$artifact -DoutputDirectory='$(CURDIR)/$@.draft' || exit; \
	done
	mv $@.draft $@
