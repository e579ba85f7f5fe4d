rule partition:
    """Make one set of base partitions, for all methods that ask for it."""
    input:
        job.needs("partition"),
    output:
        partitions=COHORT + "/partitions/{name}.parquet",
        done=job.marker("partition"),
    log:
        job.log("partition"),
    priority: FIRST
    conda:
        ENV
    threads: job.threads("partition")
    resources:
        **job.resources("partition"),
    params:
        key=job.key("partition"),
    message:
        job.message("partition")
    shell:
        STEP


rule cluster:
    """Run one method for all candidate k and repeats."""
    input:
        job.needs("cluster"),
    output:
        assignments=COHORT + "/methods/{name}/assignments.parquet",
        done=job.marker("cluster"),
    log:
        job.log("cluster"),
    priority: FIRST
    conda:
        ENV
    threads: job.threads("cluster")
    resources:
        **job.resources("cluster"),
    params:
        key=job.key("cluster"),
    message:
        job.message("cluster")
    shell:
        STEP


rule null_test:
    """Test whether a set of views is more than one cloud."""
    input:
        job.needs("null_test"),
    output:
        test=COHORT + "/null_tests/{name}.parquet",
        done=job.marker("null_test"),
    log:
        job.log("null_test"),
    conda:
        ENV
    threads: job.threads("null_test")
    resources:
        **job.resources("null_test"),
    params:
        key=job.key("null_test"),
    message:
        job.message("null_test")
    shell:
        STEP
