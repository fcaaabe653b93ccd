/* Makes an authority, has it sign one certificate, and throws its key away: a client that trusts the authority then
 * trusts this server and can never be made to trust another. */
#include <arpa/inet.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "http/tls.h"
#include "io/file.h"

enum {
    VALID_DAYS = 825, /* the longest that every platform accepts */
    BACKDATED_DAYS = 1,
    SERIAL_BITS = 127
};

typedef struct Credential {
    EVP_PKEY *key;
    X509 *certificate;
} Credential;

typedef struct Extension {
    int id;
    const char *value;
} Extension;

static bool add_extension(X509 *certificate, X509 *issuer, Extension extension)
{
    X509V3_CTX context;
    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    X509_EXTENSION *made = X509V3_EXT_conf_nid(NULL, &context, extension.id, extension.value);
    bool is_added = made && X509_add_ext(certificate, made, -1);
    X509_EXTENSION_free(made);
    return is_added;
}

static bool set_serial(X509 *certificate)
{
    BIGNUM *serial = BN_new();
    bool is_set = serial && BN_rand(serial, SERIAL_BITS, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) &&
                  BN_to_ASN1_INTEGER(serial, X509_get_serialNumber(certificate));
    BN_free(serial);
    return is_set;
}

/* The issuer may be the subject itself. */
static bool issue(Credential *subject, const Credential *issuer, const char *name, const Extension *extensions,
                  size_t count)
{
    subject->key = EVP_EC_gen("P-256");
    X509 *certificate = subject->certificate = X509_new();
    bool is_sound = subject->key && certificate && X509_set_version(certificate, X509_VERSION_3) &&
                    set_serial(certificate) && X509_set_pubkey(certificate, subject->key) &&
                    X509_time_adj_ex(X509_getm_notBefore(certificate), -BACKDATED_DAYS, 0, NULL) &&
                    X509_time_adj_ex(X509_getm_notAfter(certificate), VALID_DAYS - BACKDATED_DAYS, 0, NULL) &&
                    X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_UTF8,
                                               (const unsigned char *)name, -1, -1, 0) &&
                    X509_set_issuer_name(certificate, X509_get_subject_name(issuer->certificate)) &&
                    add_extension(certificate, issuer->certificate, (Extension){NID_subject_key_identifier, "hash"});
    for (size_t i = 0; is_sound && i < count; i++)
        is_sound = add_extension(certificate, issuer->certificate, extensions[i]);
    return is_sound && X509_sign(certificate, issuer->key, EVP_sha256()) > 0;
}

static const char *alternative_names(Context *cx, char **hosts, int count)
{
    const char *names = "";
    for (int i = 0; names && i < count; i++) {
        struct in6_addr address;
        const char *host = hosts[i];
        bool is_address = inet_pton(AF_INET, host, &address) == 1 || inet_pton(AF_INET6, host, &address) == 1;
        size_t length = strspn(host, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_*");
        if (!is_address && (length == 0 || host[length]))
            return fail(cx, SQLSTATE_BAD_ARGUMENT, "\"%s\" is not a host name or an address", host);
        names = arena_printf(cx, "%s%s%s:%s", names, i ? "," : "", is_address ? "IP" : "DNS", host);
    }
    return names;
}

static bool save(Context *cx, const char *path, X509 *certificate, EVP_PKEY *key)
{
    BIO *text = BIO_new(BIO_s_mem());
    bool is_written = text && (key ? PEM_write_bio_PrivateKey(text, key, NULL, NULL, 0, NULL, NULL)
                                   : PEM_write_bio_X509(text, certificate));
    char *data = NULL;
    size_t length = is_written ? (size_t)BIO_get_mem_data(text, &data) : 0;
    bool is_saved = is_written ? file_save(cx, path, (String){data, length}) : tls_reject(cx, "write", path);
    BIO_free(text);
    return is_saved;
}

static bool save_all(Context *cx, const char *directory, const Credential *authority, const Credential *server)
{
    const char *paths[] = {path_join(cx, directory, "ashlar-cert.pem"), path_join(cx, directory, "ashlar-key.pem"),
                           path_join(cx, directory, "ashlar-ca.pem")};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (!paths[i] || path_exists(paths[i]))
            return reject(cx, SQLSTATE_OBJECT_EXISTS, "%s exists; remove it, or choose another --dir", paths[i]);
    if (!directory_create(cx, directory) || !save(cx, paths[0], server->certificate, NULL) ||
        !save(cx, paths[1], NULL, server->key) || !save(cx, paths[2], authority->certificate, NULL))
        return false;
    chmod(paths[2], 0644);
    printf("Start the server with:\n  ashlar serve --data DIR --listen 0.0.0.0:7070 --tls-cert %s --tls-key %s\n"
           "Copy %s to each client, and add to its DSN:\n  SSL=on;CAFile=/path/to/ashlar-ca.pem\n"
           "The certificate is valid for %d days.\n",
           paths[0], paths[1], paths[2], VALID_DAYS - BACKDATED_DAYS);
    return true;
}

static void make_files(Context *cx, const char *directory, const char *names)
{
    const Extension of_authority[] = {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                                      {NID_key_usage, "critical,keyCertSign,cRLSign"}};
    const Extension of_server[] = {{NID_basic_constraints, "critical,CA:FALSE"},
                                   {NID_key_usage, "critical,digitalSignature"},
                                   {NID_ext_key_usage, "serverAuth"},
                                   {NID_authority_key_identifier, "keyid"},
                                   {NID_subject_alt_name, names}};
    Credential authority = {0}, server = {0};
    if (issue(&authority, &authority, "Ashlar authority", of_authority, COUNT_OF(of_authority)) &&
        issue(&server, &authority, "Ashlar server", of_server, COUNT_OF(of_server)))
        save_all(cx, directory, &authority, &server);
    else
        tls_reject(cx, "make a certificate for", names);
    X509_free(server.certificate);
    EVP_PKEY_free(server.key);
    X509_free(authority.certificate);
    EVP_PKEY_free(authority.key);
}

int tls_init_command(int argc, char **argv)
{
    static const struct option options[] = {
        {"dir", required_argument, NULL, 'd'}, {"help", no_argument, NULL, 'h'}, {0}};
    const char *directory = ".";
    int option;
    while ((option = getopt_long(argc, argv, "h", options, NULL)) == 'd')
        directory = optarg;
    if (option != -1 || optind == argc)
        return command_usage(argv[0], option);
    Context cx;
    context_init(&cx, NULL);
    const char *names = alternative_names(&cx, argv + optind, argc - optind);
    if (names)
        make_files(&cx, directory, names);
    return command_finish(&cx);
}
