# Prometheus rules, for a scrape job named curia. The runbook is in docs/operations.md.
groups:
  - name: curia
    rules:
      - alert: CuriaReplicaDown
        expr: up{job="curia"} == 0
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not answer."}
      - alert: CuriaNotServing
        expr: curia_serving == 0
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not serve. Its /ready says why."}
      - alert: CuriaUnavailable
        expr: absent(curia_serving{job="curia"} == 1)
        for: 30s
        labels: {severity: critical}
        annotations: {summary: No replica serves.}
      - alert: CuriaNoFailureLeft
        expr: max by (job) (curia_failures_tolerated) == 0
        for: 10m
        labels: {severity: critical}
        annotations: {summary: One more failure stops the cluster.}
      - alert: CuriaReplicasDiffer
        expr: max by (job) (curia_diverged) == 1
        labels: {severity: critical}
        annotations: {summary: "The replicas' data differs, and no rebuild puts that right."}
      - alert: CuriaWitnessFailing
        expr: max by (job) (curia_witness_failing) == 1
        for: 1m
        labels: {severity: warning}
        annotations: {summary: The witness would not let a replica go on alone.}
      - alert: CuriaMemberUnreachable
        expr: curia_member_reachable == 0
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not reach {{ $labels.member }}."}
      - alert: CuriaMemberLags
        expr: max by (job, member) (curia_member_lag_batches) > 1000
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.member }} is far behind. Look at its disk and processor."}
      - alert: CuriaClockWrong
        expr: max by (job, member) (abs(curia_member_clock_error_seconds)) > 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The clock of {{ $labels.member }} is over a second off."}
      - alert: CuriaMemoryNearlyFull
        expr: curia_data_bytes / curia_data_limit_bytes > 0.85
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} will soon refuse writes that add data."}
      - alert: CuriaMemoryFull
        expr: curia_memory_full == 1
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} refuses writes that add data."}
      - alert: CuriaDiskNearlyFull
        expr: curia_disk_free_bytes < 2 * curia_data_bytes + 2^30
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} may have no room for its next checkpoints."}
      - alert: CuriaConnectionsNearlyFull
        expr: curia_connections / curia_connections_limit > 0.85
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} will soon refuse connections."}
      - alert: CuriaCertificateExpires
        expr: curia_certificate_expiry_timestamp_seconds - time() < 30 * 86400
        labels: {severity: warning}
        annotations: {summary: "The certificate of {{ $labels.instance }} expires within 30 days."}
