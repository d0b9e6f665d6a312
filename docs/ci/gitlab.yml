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

# The last scheduled run's evidence, which tells which faults a changed test killed.
.touchstone-earlier:
  cache:
    key: touchstone-evidence
    paths: [target/earlier]
    # The schedule runs on a protected branch, and most merge requests do not.
    unprotect: true

touchstone:
  extends: [.touchstone, .touchstone-reports, .touchstone-earlier]
  cache:
    policy: pull
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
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
  extends: [.touchstone, .touchstone-reports, .touchstone-earlier]
  cache:
    policy: pull-push
    when: always
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  needs: [touchstone-shard]
  script:
    - cargo touchstone merge target/shards/* --out target/evidence --format junit,gitlab,html
  after_script:
    - install -D target/evidence/evidence.json target/earlier/evidence.json
