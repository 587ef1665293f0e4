# Rapport and its private PostgreSQL, for this machine alone:
#   docker compose up --build --wait
#   docker compose exec rapport rapport keys create --workspace acme --scope admin
services:
  rapport:
    build: .
    environment:
      # Plain text is safe only because the ports below are published on loopback.
      RAPPORT_BEHIND_MESH: "true"
    ports:
      - 127.0.0.1:50051:50051
      - 127.0.0.1:8080:8080
    volumes:
      - data:/var/lib/rapport
    restart: unless-stopped
    stop_grace_period: 1m
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - |
          import grpc
          from grpc_health.v1 import health_pb2, health_pb2_grpc
          stub = health_pb2_grpc.HealthStub(grpc.insecure_channel("127.0.0.1:50051"))
          reply = stub.Check(health_pb2.HealthCheckRequest(), timeout=3)
          raise SystemExit(reply.status != reply.SERVING)
      interval: 10s
      start_period: 30s

volumes:
  data:
