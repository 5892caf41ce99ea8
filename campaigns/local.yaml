# Models on your own machine. Change the names and ports to those that your servers use.
name: local
observations: 2

defaults:
  tariff: free
  concurrency: 2
  params: {temperature: 0, max_tokens: 1024}

models:
  - {name: llama.cpp, model: openai/default, base_url: "http://127.0.0.1:8080/v1"}
  - {name: vllm, model: openai/Qwen/Qwen3-8B, base_url: "http://127.0.0.1:8000/v1", concurrency: 32}
  # Ollama cuts a long prompt without an error: raise OLLAMA_CONTEXT_LENGTH before you start it.
  - {name: ollama, model: "openai/qwen3:8b", base_url: "http://127.0.0.1:11434/v1"}
  - baseline/reference

suites:
  - {suite: workday, limit: 48}
  - {suite: service, limit: 12}
