groups:
  - name: rookery
    rules:
      - alert: RookeryReleaseUnfinished
        expr: rookery_standby == 1
        for: 1h
        annotations:
          summary: "{{ $labels.node }} does not have its partition's active build. Finish the release, or go back."
      - alert: RookeryRepairUnfinished
        expr: rookery_repairing == 1
        for: 10m
        annotations:
          summary: "{{ $labels.node }} serves nothing, and has not got a good copy of the state. rookery status says why."
      - alert: RookeryProblem
        expr: rookery_problem == 1
        for: 5m
        annotations:
          summary: "{{ $labels.node }} has a problem, which rookery status names."
      - alert: VoleryGatewayNotReady
        expr: rookery_volery_ready == 0
        for: 2m
        annotations:
          summary: "{{ $labels.instance }} can start no session: a partition is down, or the gateway takes no more connections."
