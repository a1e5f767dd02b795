set global parquet_metadata_cache = true;
-- On the models' queries, these optimizers take longer than they save.
set global disabled_optimizers = 'compressed_materialization, common_subplan, projection_pullup, projection_placement, partial_aggregate_pushdown, distinct_aggregate_rewrite';
