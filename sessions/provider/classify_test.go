package provider

import (
	"testing"
	"time"
)

var now = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC) // 1893499200

// The wordings follow public reports of the providers' errors, and Pi's provider code.
func TestWordings(t *testing.T) {
	const googleQuota = `{"error":{"message":"{\n \"error\": {\n \"code\": 429,\n \"message\": \"You exceeded your current quota, please check your plan and billing details. `
	const googleEnd = `\",\n \"status\": \"RESOURCE_EXHAUSTED\"}}","code":429,"status":"Too Many Requests"}}`
	for _, c := range []struct {
		kind        Kind
		wait, words string
	}{
		{Final, "", `401 {"type":"error","error":{"type":"authentication_error","message":"invalid x-api-key"}}`},
		{Final, "", `401 bad key after 500 ms`},
		{Final, "", `{"error":{"code":400,"message":"API key not valid. Please pass a valid API key.","status":"INVALID_ARGUMENT"}}`},
		{Final, "", `400 {"type":"error","error":{"type":"invalid_request_error","message":"Your credit balance is too low to access the Anthropic API."}}`},
		{Final, "", `429 You exceeded your current quota, please check your plan and billing details.`},
		{Final, "", `OpenAI API error (429): {"message":"You exceeded your current quota.","code":"insufficient_quota"}`},
		{Final, "", `402 This request requires more credits, or fewer max_tokens. You requested up to 65536 tokens, but can only afford 503.`},
		{Final, "", `402 Insufficient Balance`},
		{Final, "", `429 {"error":{"code":"1113","message":"Insufficient balance or no resource package. Please recharge."}}`},
		{Final, "", `429 Your account org-1 is suspended, please check your plan and billing details`},
		{Final, "", `429 Your team has either used all available credits or reached its monthly spending limit.`},
		{Final, "", `429 Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 41000.`},
		{Final, "", googleQuota + `Quota exceeded for metric: generate_content_free_tier_requests, limit: 0. Please retry in 20s.` + googleEnd},
		{Final, "", `404 The model gpt-503 does not exist`},
		{Final, "", `403 This model is unavailable in your region`},
		{Final, "", `400 Unsupported parameter: timeout. Please try again in 5s without it.`},
		{Final, "", `Provider finish_reason: content_filter`},

		{BrokenReply, "", `Anthropic stream ended before message_stop`},
		{BrokenReply, "", `{"type":"error","error":{"type":"api_error","message":"Internal server error"}}`},
		{BrokenReply, "", `server_error: The server had an error while processing your request.`},
		{BrokenReply, "", `Google stream ended without a finish reason`},
		{BrokenReply, "", `terminated`},

		{Outage, "", `Connection timed out: upstream:443`},
		{Outage, "", `Connection error.: connect ECONNREFUSED 127.0.0.1:429`},
		{Outage, "", `fetch failed: getaddrinfo EAI_AGAIN api.example.com`},
		{Outage, "", `500 {"type":"error","error":{"type":"api_error","message":"Internal server error"}}`},
		{Outage, "", `529 {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`},
		{Outage, "", `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`},
		{Outage, "", `502 <html><title>502 Bad Gateway</title></html>`},
		{Outage, "", `503 The billing service is down`},
		{Outage, "", `522 status code (no body)`},
		{Outage, "", `408 status code (no body)`},

		{Limit, "", `429 status code (no body)`},
		{Limit, "", `{"error":{"code":429,"message":"Resource has been exhausted (e.g. check quota).","status":"RESOURCE_EXHAUSTED"}}`},
		{Limit, "", googleQuota + googleEnd},
		{Limit, "", `Throttling error: Too many tokens, please wait before trying again.`},
		{Limit, "", `The usage limit has been reached`},
		{Limit, "", `429 {"error":{"code":"1308","message":"Usage limit reached for 5 hour. Your limit will reset at 2030-01-01 23:10:00"}}`},
		{Limit, "8.5s", googleQuota + `Please retry in 8.5s.` + googleEnd},
		{Limit, "34s", `{"error":{"code":429,"details":[{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"34s"}]}}`},
		{Limit, "2h3m4s", `You have exhausted your capacity on this model. Your quota will reset after 2h3m4s.`},
		{Limit, "9m38.016s", `429 Rate limit reached on tokens per day (TPD). Please try again in 9m38.016s. Upgrade at https://console.groq.com/settings/billing`},
		{Limit, "120ms", `Rate limit reached for gpt-4o on tokens per min. Please try again in 120ms.`},
		{Limit, "42m", `You have hit your ChatGPT usage limit (plus plan). Try again in ~42 min.`},
		{Limit, "99h51m", `You've hit your usage limit. Upgrade to Pro, or try again in 4 days 3 hours 51 minutes.`},
		{Limit, "1h", `429: {"type":"usage_limit_reached","message":"The usage limit has been reached","resets_at":1893502800,"resets_in_seconds":3600}`},
		{Limit, "1h", `Claude AI usage limit reached|1893502800`},
		{Limit, "2h", `You've hit your limit · resets 3pm (Europe/Berlin)`},
		{Limit, "13h57m", `Usage limit reached for gemini-3-flash-preview. Access resets at 10:57 PM GMT-3.`},
		{Limit, "13h", `5-hour limit reached, resets 1am (UTC)`},
		{Limit, "12h", `400 You have reached your specified API usage limits. You will regain access on 2030-01-02 at 00:00 UTC.`},
		{Limit, "384h", `429 Monthly usage limit reached. Resets in 16 days. To continue using this model now, enable usage from your available balance`},
		{Limit, "12h", `429 {"message":"Rate limit exceeded: free-models-per-day. Add 10 credits to unlock more","metadata":{"headers":{"X-RateLimit-Reset":"1893542400000"}}}`},
		{Limit, "1m", `429 Requests have exceeded the token rate limit of your current tier. Please retry after 60 seconds.`},
		{Limit, "5m", `Server requested 300s retry delay (max: 60s). 429 slow down`},
		{Limit, "30s", `503 Down for maintenance, try again in 30 seconds`},
		{Limit, "8784h", `429 retry in 99999999999999999999999 days`},
	} {
		check(t, c.words, Response{}, c.kind, c.wait)
	}
}

func TestWhatPiKnows(t *testing.T) {
	headers := func(status int, pairs ...string) Response {
		r := Response{Status: status, Headers: map[string]string{}}
		for i := 0; i < len(pairs); i += 2 {
			r.Headers[pairs[i]] = pairs[i+1]
		}
		return r
	}
	for _, c := range []struct {
		kind Kind
		wait string
		Response
	}{
		{Final, "", Response{}},
		{BrokenReply, "", Response{Retryable: true}},
		{BrokenReply, "", Response{Retryable: true, Status: 400}},
		{Final, "", Response{Retryable: true, Overflow: true, Status: 500}},
		{Final, "", headers(401, "retry-after", "5")},
		{Limit, "7s", headers(429, "retry-after", "7")},
		{Limit, "1.5s", headers(429, "retry-after-ms", "1500")},
		{Limit, "10m", headers(503, "retry-after", "Tue, 01 Jan 2030 12:10:00 GMT")},
		{Limit, "", headers(429, "retry-after", "NaN")},
		{Limit, "", headers(429, "retry-after", "-1")},
		{Limit, "1h", headers(429, "anthropic-ratelimit-unified-status", "rejected", "anthropic-ratelimit-unified-reset", "1893502800",
			"anthropic-ratelimit-unified-7d-status", "allowed", "anthropic-ratelimit-unified-7d-reset", "1893902800")},
		{Limit, "6s", headers(429, "x-ratelimit-remaining-tokens", "0", "x-ratelimit-reset-tokens", "6s", "x-ratelimit-remaining-requests", "9", "x-ratelimit-reset-requests", "6m0s")},
		{Outage, "", headers(503, "x-ratelimit-remaining-tokens", "0", "x-ratelimit-reset-tokens", "6s")},
	} {
		check(t, "something new", c.Response, c.kind, c.wait)
	}
}

func check(t *testing.T, words string, r Response, kind Kind, wait string) {
	t.Helper()
	var until time.Time
	if delay, err := time.ParseDuration(wait); err == nil {
		until = now.Add(delay)
	}
	if got := Classify(words, r, now); got.Kind != kind || !got.Until.Equal(until) {
		t.Errorf("%s %+v\ngives %s until %v, not %s until %v", words, r, got.Kind, got.Until, kind, until)
	}
}

func TestWordsLoseTheirJSON(t *testing.T) {
	if got := Classify(`429 {"error":{"message":"{\"error\":{\"message\":\"Slow down.\"}}"}}`, Response{}, now).Words; got != "429 Slow down." {
		t.Errorf("the words are %q", got)
	}
}
