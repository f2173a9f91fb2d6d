package scripted

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

const openAIServerError = "The server had an error while processing your request. Sorry about that!"

type chat struct{}

func (chat) declaration() object { return object{"api": "openai-completions"} }

func (chat) read(r *Request, body gjson.Result, _ string) {
	r.Model = body.Get("model").Str
	r.Effort = body.Get("reasoning_effort").Str
	r.addTools(body.Get("tools.#.function"), "parameters")
	called := map[string]string{}
	for _, m := range body.Get("messages").Array() {
		for _, call := range m.Get("tool_calls").Array() {
			called[call.Get("id").Str] = call.Get("function.name").Str
		}
		text := contentText(m.Get("content"))
		if role := m.Get("role").Str; role == "tool" {
			r.addResult(called[m.Get("tool_call_id").Str], text)
		} else {
			r.add(role, text)
		}
	}
}

func (chat) write(s *stream, r Reply) {
	chunk := func(fields object) {
		fields["id"] = "scripted"
		fields["object"] = "chat.completion.chunk"
		s.data(s.marshal(fields))
	}
	delta := func(fields object) { chunk(object{"choices": []object{{"index": 0, "delta": fields}}}) }

	s.words(r.Thinking, func(word string) { delta(object{"reasoning_content": word}) })
	s.words(r.Text, func(word string) { delta(object{"content": word}) })
	reason := "stop"
	for i, call := range r.Calls {
		reason = "tool_calls"
		delta(object{"tool_calls": []object{{"index": i, "id": newID("call_"), "type": "function", "function": object{"name": call.Name}}}})
		s.words(s.marshal(call.Args), func(word string) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": word}}}})
		})
	}
	switch r.End {
	case Cut:
		return
	case Broken:
		s.data(openAIError(cmp.Or(r.Error, openAIServerError), "server_error", "null"))
		return
	case Length:
		reason = "length"
	}
	usage := r.usage()
	chunk(object{
		"choices": []object{{"index": 0, "delta": object{}, "finish_reason": reason}},
		"usage": object{
			"prompt_tokens":         usage.prompt(),
			"completion_tokens":     usage.Output,
			"prompt_tokens_details": object{"cached_tokens": usage.CacheRead, "cache_write_tokens": usage.CacheWrite},
		},
	})
	s.data("[DONE]")
}

func (chat) refuse(r Reply) Reply {
	switch r.limit {
	case usageLimit:
		r.Body = fmt.Sprintf(`{"error":{"type":"usage_limit_reached","message":"The usage limit has been reached","plan_type":"plus",`+
			`"resets_at":%d,"resets_in_seconds":%d}}`, unixSeconds(r.reset), seconds(time.Until(r.reset)))
		return r
	case rateLimit:
		r.Error = fmt.Sprintf("Rate limit reached on requests per min (RPM). Please try again in %ds.", seconds(r.wait))
		r = r.WithHeader("Retry-After", strconv.Itoa(seconds(r.wait)))
	}
	switch {
	case r.Status == http.StatusTooManyRequests:
		r.Body = openAIError(r.Error, "requests", `"rate_limit_exceeded"`)
	case r.Status == http.StatusUnauthorized:
		r.Body = openAIError(r.Error, "invalid_request_error", `"invalid_api_key"`)
	case r.Status >= http.StatusInternalServerError:
		r.Body = openAIError(r.Error, "server_error", "null")
	default:
		r.Body = openAIError(r.Error, "invalid_request_error", "null")
	}
	return r
}

func openAIError(words, kind, codeJSON string) string {
	return fmt.Sprintf(`{"error":{"message":%s,"type":%q,"param":null,"code":%s}}`, jsonText(words), kind, codeJSON)
}
