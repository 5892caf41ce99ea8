# Two dozen hosted models under a cap. `dayshift forecast campaigns/hosted.yaml` needs no keys.
# To run it, put ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY and OPENROUTER_API_KEY in a .env file.
name: hosted
observations: 2
budget_usd: 400

# Set these to your accounts' own limits.
accounts:
  anthropic: {rpm: 1000}
  openai: {rpm: 2000}
  gemini: {rpm: 1000}
  openrouter: {concurrency: 32}

defaults:
  params: {max_tokens: 8192}

models:
  - {model: anthropic/claude-opus-5-5, account: anthropic, budget_usd: 80}
  - {model: anthropic/claude-sonnet-5-5, account: anthropic}
  - {model: anthropic/claude-sonnet-5, account: anthropic}
  - {model: anthropic/claude-haiku-5-5, account: anthropic}
  - {model: anthropic/claude-haiku-4-5, account: anthropic}

  - {model: openai/gpt-6.1-sol, account: openai}
  - {model: openai/gpt-6-luna, account: openai}
  - {model: openai/gpt-5.5, account: openai}
  - {model: openai/gpt-5.4-mini, account: openai}
  - {model: openai/gpt-5-mini, account: openai, sweep: {reasoning_effort: [low, medium, high]}}
  - {model: openai/gpt-5-nano, account: openai}
  - {model: openai/gpt-4.1, account: openai}

  - {model: gemini/gemini-4-argon, account: gemini}
  - {model: gemini/gemini-3.1-pro-preview, account: gemini}
  - {model: gemini/gemini-3.5-flash, account: gemini}
  - {model: gemini/gemini-2.5-flash, account: gemini}
  - {model: gemini/gemini-2.5-flash-lite, account: gemini}

  - {model: openrouter/moonshotai/kimi-k2, account: openrouter}
  - {model: openrouter/qwen/qwen3-235b-a22b, account: openrouter}
  - {model: openrouter/meta-llama/llama-4-maverick, account: openrouter}
  - {model: openrouter/z-ai/glm-4.6, account: openrouter}
  - {model: openrouter/openai/gpt-oss-120b, account: openrouter}

suites:
  - {suite: service, limit: 44}
  - {suite: workday, limit: 48}
