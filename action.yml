name: Touchstone
description: Mutation testing for Rust. Judges the faults that a pull request affects, and applies the gate.

inputs:
  args:
    description: More arguments for the command. Quotes group words, and nothing is expanded.
    default: ""
  working-directory:
    description: The folder in which the command runs.
    default: .
  command:
    description: "`mutate`, `merge` to join this workflow run's shards, or `install` to only put the program on PATH."
    default: mutate
  shard:
    description: Judge one part of the faults, given as K/N with K from 0. The gate waits for the merge.
    default: ""
  name:
    description: Names the artifact and the cached evidence. Jobs that judge different things need different names.
    default: touchstone

outputs:
  out:
    description: The folder that holds the evidence and the reports.
    value: ${{ steps.judge.outputs.out }}
  exit-code:
    description: The command's exit code. It is 0 if the gate holds, and 2 if it fails.
    value: ${{ steps.judge.outputs.exit-code }}

# Inputs reach the scripts as variables. An expression inside `run` would make their text into code.
runs:
  using: composite
  steps:
    - name: Check the inputs and choose the cache keys
      id: plan
      shell: bash
      env:
        ACTION_COMMAND: ${{ inputs.command }}
        ACTION_DIRECTORY: ${{ inputs.working-directory }}
        ACTION_NAME: ${{ inputs.name }}
        ACTION_SHARD: ${{ inputs.shard }}
      run: bash "$GITHUB_ACTION_PATH/action/plan"

    - name: Restore the program
      id: program
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.program }}
        key: ${{ steps.plan.outputs.program-key }}

    - name: Build the program
      if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      env:
        ACTION_PROGRAM: ${{ steps.plan.outputs.program }}
      run: bash "$GITHUB_ACTION_PATH/action/build"

    # It is saved at once, so that a job whose gate fails leaves it in the cache too.
    - name: Save the program
      if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.program }}
        key: ${{ steps.plan.outputs.program-key }}

    # The evidence of the base commit is best. Failing that, the newest will do.
    - name: Restore earlier evidence
      if: steps.plan.outputs.task == 'change'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.work }}/earlier
        key: ${{ steps.plan.outputs.evidence-key }}-${{ github.event.pull_request.base.sha }}
        restore-keys: ${{ steps.plan.outputs.evidence-key }}-

    # Each shard's artifact holds a folder of its own, since a single match is unpacked with none.
    - name: Download the shards
      if: steps.plan.outputs.task == 'merge'
      uses: actions/download-artifact@v7
      with:
        pattern: ${{ inputs.name }}-shard-*
        path: ${{ steps.plan.outputs.work }}/shards
        merge-multiple: true

    - name: Judge the faults and write the summary
      id: judge
      if: steps.plan.outputs.task != 'install'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ACTION_ARGS: ${{ inputs.args }}
        ACTION_PROGRAM: ${{ steps.plan.outputs.program }}
        ACTION_SHARD: ${{ inputs.shard }}
        ACTION_TASK: ${{ steps.plan.outputs.task }}
        ACTION_WORK: ${{ steps.plan.outputs.work }}
      run: bash "$GITHUB_ACTION_PATH/action/judge"

    - name: Save the evidence for later pull requests
      if: ${{ !cancelled() && steps.judge.outputs.save == 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.work }}/earlier
        key: ${{ steps.plan.outputs.evidence-key }}-${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Upload the reports
      if: ${{ !cancelled() && steps.judge.outputs.out != '' }}
      uses: actions/upload-artifact@v6
      with:
        name: ${{ steps.plan.outputs.artifact }}
        path: ${{ steps.plan.outputs.work }}/out
        # A job that is run again uploads under the same name.
        overwrite: true
