rule download:
    """Fetch a file into the cache, which lies outside the DAG so that -F keeps it."""
    input:
        job.needs("download"),
    output:
        done=job.marker("download"),
    log:
        job.log("download"),
    priority: FIRST
    localrule: True
    conda:
        ENV
    threads: job.threads("download")
    resources:
        **job.resources("download"),
    params:
        key=job.key("download"),
    message:
        job.message("download")
    shell:
        STEP


rule simulate:
    """Write a simulated cohort as raw files."""
    input:
        job.needs("simulate"),
    output:
        done=job.marker("simulate"),
    log:
        job.log("simulate"),
    priority: FIRST
    conda:
        ENV
    threads: job.threads("simulate")
    resources:
        **job.resources("simulate"),
    params:
        key=job.key("simulate"),
    message:
        job.message("simulate")
    shell:
        STEP


rule read_view:
    """Read a view's files, and resolve barcodes to patients."""
    input:
        job.needs("read_view"),
    output:
        matrix=COHORT + "/inputs/{name}.parquet",
        done=job.marker("read_view"),
    log:
        job.log("read_view"),
    priority: FIRST
    conda:
        ENV
    threads: job.threads("read_view")
    resources:
        **job.resources("read_view"),
    params:
        key=job.key("read_view"),
    message:
        job.message("read_view")
    shell:
        STEP


rule record_config:
    """Record a cohort's resolved settings."""
    input:
        job.needs("record_config"),
    output:
        config=COHORT + "/config.yaml",
        done=job.marker("record_config"),
    log:
        job.log("record_config"),
    localrule: True
    conda:
        ENV
    threads: job.threads("record_config")
    resources:
        **job.resources("record_config"),
    params:
        key=job.key("record_config"),
    message:
        job.message("record_config")
    shell:
        STEP
