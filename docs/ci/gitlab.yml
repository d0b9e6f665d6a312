# Judges what a merge request affects and, on a schedule, every fault. Copy it into .gitlab-ci.yml.
.touchstone:
  image: rust:1.95
  before_script:
    - cargo install --locked --git "${TOUCHSTONE_GIT:?set this CI/CD variable}" cargo-touchstone

.touchstone-reports:
  artifacts:
    when: always
    paths: [target/evidence]
    reports:
      junit: target/evidence/junit.xml
      codequality: target/evidence/gl-code-quality-report.json

touchstone:
  extends: [.touchstone, .touchstone-reports]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
  script:
    - >-
      cargo touchstone mutate --since "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --out target/evidence
      --format junit --format gitlab --format html

touchstone-shard:
  extends: .touchstone
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  parallel: 4
  script:
    # GitLab counts from 1 and shards count from 0. Exit code 2 is the gate's, which waits for the merge.
    - >-
      cargo touchstone mutate --shard "$((CI_NODE_INDEX - 1))/$CI_NODE_TOTAL"
      --out "target/shards/$CI_NODE_INDEX" || [ $? -eq 2 ]
  artifacts:
    paths: [target/shards]

touchstone-merge:
  extends: [.touchstone, .touchstone-reports]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  needs: [touchstone-shard]
  script:
    - cargo touchstone merge target/shards/* --out target/evidence --format junit --format gitlab --format html
