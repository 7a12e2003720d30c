# alpr-tf export spotter --out export/models/spotter
# docker compose --file export/compose.yaml up
services:
  serving:
    image: tensorflow/serving:2.20.0
    entrypoint: tensorflow_model_server
    command:
      - --port=8500
      - --rest_api_port=8501
      - --rest_api_timeout_in_ms=30000
      - --model_config_file=/config/models.config
      - --monitoring_config_file=/config/monitoring.config
      # - --enable_batching=true
      # - --batching_parameters_file=/config/batching.config
    # The server has no authentication. Put a proxy in front before opening it to a network.
    ports:
      - 127.0.0.1:8500:8500
      - 127.0.0.1:8501:8501
    volumes:
      - ./models:/models:ro
      - .:/config:ro
    restart: unless-stopped
