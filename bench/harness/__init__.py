"""The machinery behind bench/run. The jobs and their data are defined in bench/jobs."""
