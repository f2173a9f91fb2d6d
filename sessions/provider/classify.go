// Package provider reads a model provider's errors: whether one will pass, and when.
package provider

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A Response is what Pi knows about a failed request, besides the provider's words.
type Response struct {
	// Retryable is the verdict of Pi's own classifier.
	Retryable bool `json:"retryable,omitempty"`
	// Overflow says that the conversation does not fit the model, which Pi answers with a compaction.
	Overflow bool `json:"overflow,omitempty"`
	// Status is zero if no HTTP response was seen, and 200 if the error came inside a stream.
	Status int `json:"status,omitempty"`
	// Headers are those about retries and rate limits, with names in lower case.
	Headers map[string]string `json:"headers,omitempty"`
}

// A Kind says what helps against an error.
type Kind int

// The kinds of error.
const (
	Final       Kind = iota // nothing: a bad key, an empty balance, a request that is refused
	BrokenReply             // another try, which may be paid for like the one that broke off
	Outage                  // waiting, for a provider that does not answer
	Limit                   // waiting, by everyone who uses the provider
)

func (k Kind) String() string { return [...]string{"final", "broken reply", "outage", "limit"}[k] }

// Trouble is an error as pimux understands it.
type Trouble struct {
	Kind Kind
	// Until is when the provider says that a Limit ends, or zero.
	Until time.Time
	// Words are the provider's, without the JSON around them.
	Words string
}

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
}

var (
	// permanent errors often come as a 429, and some name a time to retry at.
	permanent = anyOf(
		`insufficient[_ ](quota|balance|credits?|funds)`, `(credit )?balance is (too low|insufficient)`, `(no|out of|more) credits`,
		`credits are depleted`, `(used|exhausted) all available credits`, `please recharge`, `余额不足`, `out of budget`, `budget has been exceeded`,
		`billing[_ ](hard[_ ]limit|not[_ ]active)`, `spending (cap|limit)`, `account (\S+ ){0,2}is (suspended|not active)`,
		`(invalid|incorrect|missing|no)[_ ](x-)?api[_ -]?key`, `api[_ ]key (not valid|expired)`, `authentication_error`, `invalid_grant`,
		`usage_not_included`, `workplace_individual_usage_limit`, `is not available on the .* plan`,
		`request too large`, `limit: 0\b`, // no window is ever large enough
	)
	// OpenAI's empty balance and Google's rate limits share this sentence. Only Google's has more.
	checkBilling = anyOf(`exceeded your current quota`)
	googleQuota  = anyOf(`resource.?exhausted`, `ai\.google\.dev`, `quota exceeded for`)
	// usageWindow is a limit under any status.
	usageWindow = anyOf(
		`usage.?limit`, `(hit|reached) (your|today's) .{0,40}(limit|allowance)`, `allowance reached`, `(hour|daily|weekly|monthly) limit`,
		`exhausted your capacity`, `quota will reset`, `"code"\s*:\s*"?1308\b`, `使用上限`,
	)
	rateLimit = anyOf(
		`rate.?limit`, `too many (requests|tokens)`, `throttl`, `resource.?(has been )?exhausted`, `quota.?(exceeded|exhausted)`,
		`rate increased too quickly`, `slow_down`,
	)
	unreachable = anyOf(
		`overloaded`, `unavailable`, `(at|out of|insufficient) capacity`, `high demand`, `servers? (is |are )?(currently )?busy|server_busy`, `bad gateway`,
		`timed? ?out`, `connection.?(error|refused)`, `network.?error`, `fetch failed`, `getaddrinfo`, `upstream.?connect`, `no healthy upstream`,
		`\bE(CONNREFUSED|NOTFOUND|AI_AGAIN|NETUNREACH|NETDOWN|HOSTUNREACH)\b`, `loading model`,
	)
	brokenOff = anyOf(
		`stream ended`, `api_error`, `server.?error`, `server had an error`, `internal.?error`, `status: internal`, `connection`, `network`, `socket`,
		`econn`, `terminated`, `premature close`, `unexpected end of json`, `incomplete json`,
	)
	// A number is a status only where one is put. Elsewhere it is a port, a count or part of an id.
	statusInWords = anyOf(`(?:^|^error:? |failed: |s\)\. )([45]\d\d)\b`, `error \(([45]\d\d)\)`, `\b(?:status|http|code)\\*"?[ :=]+\\*"?([45]\d\d)\b`)
)

// Classify reads an error. Whatever Pi would retry is retried here too, unless it is known to be permanent.
func Classify(words string, r Response, now time.Time) Trouble {
	trouble := Trouble{Kind: kindOf(words, r), Words: plainly(words)}
	if trouble.Kind == Final {
		return trouble
	}
	trouble.Until = retryTime(words, r.Headers, trouble.Kind == Limit, now)
	if !trouble.Until.IsZero() {
		trouble.Kind = Limit
	}
	return trouble
}

func kindOf(words string, r Response) Kind {
	status := statusOf(words, r)
	refused := status >= 400 && status < 500 && status != http.StatusRequestTimeout
	switch {
	case status == http.StatusUnauthorized || status == http.StatusPaymentRequired || permanent.MatchString(words):
		return Final
	case checkBilling.MatchString(words) && !googleQuota.MatchString(words):
		return Final
	case status == http.StatusTooManyRequests:
		return Limit
	case r.Overflow:
		return Final
	case usageWindow.MatchString(words), rateLimit.MatchString(words) && (!refused || status == http.StatusForbidden):
		return Limit
	case refused && r.Retryable:
		return BrokenReply
	case refused || status == http.StatusNotImplemented:
		return Final
	case r.Status == http.StatusOK && !unreachable.MatchString(words) && status != 0:
		return BrokenReply
	case status != 0 || unreachable.MatchString(words):
		return Outage
	case r.Retryable || brokenOff.MatchString(words):
		return BrokenReply
	}
	return Final
}

// statusOf returns the HTTP status of an error, or zero.
func statusOf(words string, r Response) int {
	if r.Status >= 400 {
		return r.Status
	}
	match := statusInWords.FindStringSubmatch(words)
	if match == nil {
		return 0
	}
	status, _ := strconv.Atoi(cmp.Or(match[1:]...)) // it is three digits
	return status
}

// plainly puts the message of a provider's JSON in the place of that JSON. Google's holds JSON again.
func plainly(words string) string {
	if i := strings.IndexByte(words, '{'); i >= 0 && gjson.Valid(words[i:]) {
		if message := cmp.Or(gjson.Get(words[i:], "error.message").Str, gjson.Get(words[i:], "message").Str); message != "" {
			return words[:i] + plainly(message)
		}
	}
	return words
}
