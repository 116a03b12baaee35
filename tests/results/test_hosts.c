// scripts/bench-hosts.sh against a real sshd on loopback, with keys, settings and a port of its own.
#include "results/result.h"
#include "support/program.h"

#include <arpa/inet.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

static const char SCRIPT[] = SOURCE_FOLDER "/scripts/bench-hosts.sh";

static GPid server;
static const char *ssh_config, *program;

// Stands for dispatchbench on the hosts. It logs each run. While the file "trouble" exists, a run on the host
// flaky-host cuts its own connection and waits to be stopped.
static const char WRAPPER[] = "#!/bin/sh\n"
                              "here=$(dirname \"$0\")\n"
                              "if [ \"$TEST_HOST\" = flaky ] && [ -e \"$here/trouble\" ]; then\n"
                              "  trap 'rm \"$here/trouble\"; exit 143' TERM\n"
                              "  kill \"$(cat \"$here/proxy.pid\")\"\n"
                              "  for _ in $(seq 300); do sleep 0.1; done; exit 3\n"
                              "fi\n"
                              "echo \"$TEST_HOST $2\" >>\"$here/runs\"\n"
                              "exec \"$here/real\" \"$@\"\n";

static unsigned free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int holder = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(holder, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(holder, (struct sockaddr *)&address, &size), 0);
    close(holder);
    return ntohs(address.sin_port);
}

// Writes a scratch file with @FOLDER and @PORT filled in.
static const char *configure(const char *name, const char *template, unsigned port)
{
    g_autoptr(GString) text = g_string_new(template);
    g_autofree char *number = g_strdup_printf("%u", port);
    g_string_replace(text, "@FOLDER", scratch_path(""), 0);
    g_string_replace(text, "@PORT", number, 0);
    return scratch_file(name, text->str);
}

static void wait_for_file(const char *name, bool exists)
{
    const char *path = scratch_path(name);
    for (int tries = 0; tries < 400 && g_file_test(path, G_FILE_TEST_EXISTS) != exists; tries++)
        g_usleep(50000);
    assert_int_equal(g_file_test(path, G_FILE_TEST_EXISTS), exists);
}

static int start_server(G_GNUC_UNUSED void **state)
{
    for (const char *const *key = (const char *[]){"host-key", "user-key", NULL}; *key; key++)
        assert_int_equal(run_program((const char *[]){"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f",
                                                      scratch_path(*key), NULL})
                             .status,
                         0);
    unsigned port = free_port();
    const char *settings =
        configure("sshd_config",
                  "ListenAddress 127.0.0.1:@PORT\nHostKey @FOLDER/host-key\nPidFile @FOLDER/sshd.pid\n"
                  "AuthorizedKeysFile @FOLDER/user-key.pub\nAuthenticationMethods publickey\nStrictModes no\n"
                  "AcceptEnv TEST_HOST\n",
                  port);
    ssh_config = configure(
        "ssh_config",
        "Host steady-host\n SetEnv TEST_HOST=steady\n"
        "Host flaky-host\n SetEnv TEST_HOST=flaky\n"
        " ProxyCommand sh -c 'echo $$ >@FOLDER/proxy.pid; exec ssh -F @FOLDER/ssh_config -W %h:%p relay'\n"
        "Host dead-host\n ProxyCommand false\n"
        "Host *\n HostName 127.0.0.1\n Port @PORT\n IdentityFile @FOLDER/user-key\n IdentityAgent none\n"
        " UserKnownHostsFile @FOLDER/known_hosts\n StrictHostKeyChecking accept-new\n LogLevel ERROR\n",
        port);
    g_autofree char *real = bundled_path("dispatchbench");
    g_setenv("DISPATCHBENCH", real, TRUE);
    assert_int_equal(symlink(real, scratch_path("real")), 0);
    program = scratch_file("wrapper", WRAPPER);
    assert_int_equal(g_chmod(program, 0700), 0);

    if (geteuid() == 0) // sshd needs this folder under root; its service would make it
        g_mkdir("/run/sshd", 0755);
    const char *argv[] = {"/usr/sbin/sshd", "-D", "-f", settings, "-E", scratch_path("sshd.log"), NULL};
    assert_true(
        g_spawn_async(NULL, (char **)argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &server, NULL));
    wait_for_file("sshd.pid", true);
    return 0;
}

static int stop_server(G_GNUC_UNUSED void **state)
{
    if (server > 0 && kill(server, SIGTERM) == 0)
        waitpid(server, NULL, 0);
    return 0;
}

#define BENCH_HOSTS(out, hosts, ...)                                                                         \
    (scratch_file("runs", ""),                                                                               \
     run_program((const char *[]){SCRIPT, "--ssh-config", ssh_config, "--program", program, "--out",         \
                                  scratch_path(out), "--host", hosts, __VA_ARGS__, "--quick", "--rounds",    \
                                  "1", "--strategy", "binary,tuned", "--allocator", "system", NULL}))

static void assert_status(struct outcome outcome, int status)
{
    if (outcome.status != status)
        fail_msg("status %d, not %d:\n%s%s", outcome.status, status, outcome.output, outcome.errors);
}

// The one machine that ran all of a suite's cases.
static const char *machine_of(const char *file, const char *suite)
{
    g_autoptr(Result) result = result_read(scratch_path(file), NULL);
    assert_non_null(result);
    const char *machine = NULL;
    for (size_t index = 0; index < result->cases->len; index++) {
        const struct result_case *entry = result_case_at(result, index);
        if (strcmp(entry->suite, suite) == 0) {
            assert_true(!machine || machine == entry->machine);
            machine = entry->machine;
        }
    }
    assert_non_null(machine);
    return machine;
}

TEST(a_host_lost_in_mid_run_costs_only_its_part_and_a_rerun_resumes)
{
    scratch_file("trouble", "");
    struct outcome outcome = BENCH_HOSTS("each", "steady-host,flaky-host", "lookup", "cache", "--");
    assert_status(outcome, 1);
    assert_contains(outcome.errors, "Not finished: lookup on machine 2");
    assert_string_equal(machine_of("each/machine-1.json", "cache"), "machine 1");
    wait_for_file("trouble", false); // the orphaned run was stopped

    assert_status(BENCH_HOSTS("each", "flaky-host,steady-host", "lookup", "cache", "--"), 0);
    assert_string_equal(file_text(scratch_path("runs")), "flaky lookup\nflaky cache\n");
    assert_string_equal(machine_of("each/machine-2.json", "lookup"), "machine 2");
    assert_contains(file_text(scratch_path("each/report.html")), "machine 2");
    const char *search[] = {"grep", "-rlE", "steady-host|flaky-host|127\\.0\\.0\\.1", scratch_path("each"),
                            NULL};
    assert_status(run_program(search), 1);

    outcome = BENCH_HOSTS("each", "steady-host", "lookup", "--", "--seed", "99");
    assert_status(outcome, 2);
    assert_contains(outcome.errors, "holds a run with other options");
}

TEST(shared_suites_run_once_each_and_avoid_a_dead_host)
{
    assert_status(
        BENCH_HOSTS("shared", "dead-host,steady-host,flaky-host", "--share", "lookup", "cache", "--"), 0);
    g_auto(GStrv) runs = g_strsplit(file_text(scratch_path("runs")), "\n", 0);
    assert_int_equal(g_strv_length(runs), 3);
    assert_string_not_equal(machine_of("shared/results.json", "lookup"), "machine 1");
    assert_string_not_equal(machine_of("shared/results.json", "cache"), "machine 1");
    assert_contains(file_text(scratch_path("shared/report.html")), "tuned");
}

TEST(a_sent_file_keeps_its_odd_name)
{
    const char *name = "it's $(echo) {} `a`.json";
    const char *path = scratch_file(
        name, "{\"format\":\"dispatchbench-workload\",\"version\":1,\"images\":[{\"name\":\"App\","
              "\"classes\":[{\"name\":\"Root\",\"instance_methods\":[\"run\"]}]}]}");
    assert_status(BENCH_HOSTS("sent", "steady-host", "--send", path, "replay", "--", "--workload", name), 0);
    assert_contains(file_text(scratch_path("sent/machine-1.json")), name);
}

TEST(a_file_of_the_users_stops_the_script_before_it_measures)
{
    const char *const names[] = {"report.md", "machine-1.json", "parts/notes"};
    assert_int_equal(g_mkdir_with_parents(scratch_path("own/parts"), 0700), 0);
    for (size_t index = 0; index < G_N_ELEMENTS(names); index++) {
        g_autofree char *name = g_build_filename("own", names[index], NULL);
        const char *path = scratch_file(name, "mine");
        struct outcome outcome = run_program((const char *[]){
            SCRIPT, "--ssh-config", ssh_config, "--host", "steady-host", "--out", scratch_path("own"), NULL});
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.errors, "is not ours");
        assert_string_equal(file_text(path), "mine");
        g_unlink(path);
    }
}

TEST(a_mistake_on_the_host_is_shown)
{
    struct outcome outcome = BENCH_HOSTS("mistake", "steady-host", "lookup", "--", "--no-such-option");
    assert_status(outcome, 1);
    assert_contains(outcome.errors, "Unknown option --no-such-option");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_lost_in_mid_run_costs_only_its_part_and_a_rerun_resumes),
        cmocka_unit_test(shared_suites_run_once_each_and_avoid_a_dead_host),
        cmocka_unit_test(a_sent_file_keeps_its_odd_name),
        cmocka_unit_test(a_file_of_the_users_stops_the_script_before_it_measures),
        cmocka_unit_test(a_mistake_on_the_host_is_shown),
    };
    return cmocka_run_group_tests(tests, start_server, stop_server);
}
