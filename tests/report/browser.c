#include "report/browser.h"

#include "support/program.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static GPid process;
static FILE *commands, *replies;
static const char *session;
static json_t *last_reply;

const json_t *browser_call(const char *method, const char *format, ...)
{
    static int last_id;
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(json_t) command = json_pack("{si ss ss* so}", "id", ++last_id, "method", method, "sessionId",
                                          session, "params", json_vpack_ex(NULL, 0, format, arguments));
    va_end(arguments);
    assert_true(json_dumpf(command, commands, 0) == 0 && fputc(0, commands) == 0 && fflush(commands) == 0);
    do { // events arrive between the replies
        g_autofree char *message = NULL;
        size_t size = 0;
        assert_true(getdelim(&message, &size, 0, replies) > 0);
        json_decref(last_reply);
        last_reply = json_loads(message, 0, NULL);
    } while (json_integer_value(json_object_get(last_reply, "id")) != last_id);
    const json_t *result = json_object_get(last_reply, "result");
    if (!result || json_object_get(result, "exceptionDetails"))
        fail_msg("%s failed: %s", method, json_dumps(last_reply, 0));
    return result;
}

static const char *text_in(const json_t *object, const char *key)
{
    return g_intern_string(json_string_value(json_object_get(object, key)));
}

int browser_start(G_GNUC_UNUSED void **state)
{
    int down[2], up[2];
    assert_true(pipe2(down, O_CLOEXEC) == 0 && pipe2(up, O_CLOEXEC) == 0);
    g_autofree char *profile = g_strconcat("--user-data-dir=", scratch_path("profile"), NULL);
    const char *argv[] = {"chromium",
                          "--headless",
                          "--remote-debugging-pipe",
                          "--disable-gpu",
                          "--disable-quic",
                          "--no-first-run",
                          "--disable-background-networking",
                          "--disable-component-update",
                          "--disable-sync",
                          profile,
                          geteuid() == 0 ? "--no-sandbox" : NULL, // as root it will not start otherwise
                          NULL};
    g_autoptr(GError) error = NULL;
    if (!g_spawn_async_with_pipes_and_fds(
            NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL,
            NULL, NULL, -1, -1, -1, (int[]){down[0], up[1]}, (int[]){3, 4}, 2, &process, NULL, NULL, NULL,
            &error))
        fail_msg("%s", error->message);
    close(down[0]);
    close(up[1]);
    commands = fdopen(down[1], "w");
    replies = fdopen(up[0], "r");
    const char *target =
        text_in(browser_call("Target.createTarget", "{ss}", "url", "about:blank"), "targetId");
    session = text_in(browser_call("Target.attachToTarget", "{sssb}", "targetId", target, "flatten", true),
                      "sessionId");
    return 0;
}

int browser_stop(G_GNUC_UNUSED void **state)
{
    fclose(commands); // which ends Chromium
    waitpid(process, NULL, 0);
    fclose(replies);
    json_decref(last_reply);
    return 0;
}

const char *browser_evaluate(const char *expression)
{
    g_autofree char *code = g_strdup_printf("(async () => String(%s))()", expression);
    const json_t *reply =
        browser_call("Runtime.evaluate", "{sssb}", "expression", code, "awaitPromise", true);
    return text_in(json_object_get(reply, "result"), "value");
}

void browser_open(const char *path)
{
    g_autofree char *address = g_filename_to_uri(path, NULL, NULL);
    browser_go_to(address);
}

void browser_go_to(const char *address)
{
    browser_call("Page.navigate", "{ss}", "url", address);
    browser_evaluate(
        "document.readyState == 'complete' || await new Promise((done) => addEventListener('load', done))");
}

void browser_point_at(const char *element, bool click)
{
    g_autofree char *code = g_strdup_printf(
        "await (async (element) => { element.scrollIntoView({block: 'center'});"
        "await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));"
        "const box = element.getBoundingClientRect(); return [box.x + box.width / 2, box.y + box.height / "
        "2]; })(%s)",
        element);
    char *rest;
    double x = g_ascii_strtod(browser_evaluate(code), &rest), y = g_ascii_strtod(rest + 1, NULL);
    const char *events[] = {"mouseMoved", "mousePressed", "mouseReleased"};
    for (size_t index = 0; index < (click ? G_N_ELEMENTS(events) : 1); index++)
        browser_call("Input.dispatchMouseEvent", "{ss sf sf ss si}", "type", events[index], "x", x, "y", y,
                     "button", index ? "left" : "none", "clickCount", 1);
}
