source: dbo.sample
dimension: dim_sample
