# Judges what a merge request affects, and every fault on the default branch.
# Copy it into .gitlab-ci.yml, and fill in the two variables.
.touchstone:
  # The image's own Rust builds Touchstone, so it must be 1.95 or later.
  image: rust:1.95
  before_script:
    - export PATH="$CI_PROJECT_DIR/target/tool/bin:$PATH"

.touchstone-reports:
  artifacts:
    when: always
    paths: [target/evidence]
    reports:
      junit: target/evidence/junit.xml
      codequality: target/evidence/gl-code-quality-report.json

# The default branch's evidence tells which faults a changed test killed.
.touchstone-earlier:
  cache:
    key: touchstone-evidence
    paths: [target/earlier]
    # The default branch is protected, and most merge requests' branches are not.
    unprotect: true

touchstone-install:
  extends: .touchstone
  # They are set here because a fork does not get the project's CI/CD variables.
  variables:
    TOUCHSTONE_GIT: URL_OF_TOUCHSTONE
    TOUCHSTONE_REV: COMMIT_OF_TOUCHSTONE
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  cache:
    key: touchstone-program-$TOUCHSTONE_REV
    paths: [target/tool]
  script:
    # The image sets RUST_VERSION. Naming it overrides the project's rust-toolchain.toml.
    - >-
      [ -x target/tool/bin/cargo-touchstone ] ||
      cargo "+$RUST_VERSION" install --locked --root target/tool
      --git "$TOUCHSTONE_GIT" --rev "$TOUCHSTONE_REV" cargo-touchstone
  artifacts:
    paths: [target/tool]
    expire_in: 1 week

touchstone:
  extends: [.touchstone, .touchstone-reports, .touchstone-earlier]
  cache:
    policy: pull
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  needs: [touchstone-install]
  variables:
    GIT_DEPTH: "0"
  script:
    # With no earlier evidence every fault is judged, since a weakened test could otherwise pass.
    - |
      if [ -f target/earlier/evidence.json ]; then
        cargo touchstone mutate --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --earlier target/earlier \
          --out target/evidence --format junit,gitlab,html
      else
        cargo touchstone mutate --out target/evidence --format junit,gitlab,html
      fi

touchstone-shard:
  extends: .touchstone
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  needs: [touchstone-install]
  parallel: 4
  script:
    # GitLab counts from 1 and shards count from 0. Exit code 2 is the gate's, which waits for the merge.
    - >-
      cargo touchstone mutate --shard "$((CI_NODE_INDEX - 1))/$CI_NODE_TOTAL"
      --out "target/shards/$CI_NODE_INDEX" || [ $? -eq 2 ]
  artifacts:
    paths: [target/shards]

# A merge request shows code quality only if its base commit has a report, so every commit gets this job.
touchstone-merge:
  extends: [.touchstone, .touchstone-reports, .touchstone-earlier]
  cache:
    policy: pull-push
    when: always
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  needs: [touchstone-install, touchstone-shard]
  script:
    - cargo touchstone merge target/shards/* --out target/evidence --format junit,gitlab,html
  after_script:
    - install -D target/evidence/evidence.json target/earlier/evidence.json
