rule select_samples:
    """Match ids across views and select samples. Nothing else of the clinical table reaches clustering."""
    input:
        job.needs("select_samples"),
    output:
        samples=COHORT + "/samples.tsv",
        done=job.marker("select_samples"),
    log:
        job.log("select_samples"),
    priority: FIRST
    conda:
        ENV
    threads: job.threads("select_samples")
    resources:
        **job.resources("select_samples"),
    params:
        key=job.key("select_samples"),
    message:
        job.message("select_samples")
    shell:
        STEP


rule preprocess:
    """Fit a view's preprocessing, and apply it."""
    input:
        job.needs("preprocess"),
    output:
        view=COHORT + "/views/{name}.parquet",
        features=COHORT + "/views/{name}.features.parquet",
        done=job.marker("preprocess"),
    log:
        job.log("preprocess"),
    priority: FIRST
    conda:
        ENV
    threads: job.threads("preprocess")
    resources:
        **job.resources("preprocess"),
    params:
        key=job.key("preprocess"),
    message:
        job.message("preprocess")
    shell:
        STEP
