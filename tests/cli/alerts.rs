//! Alert mail.

use crate::support::{
    HOUR, Post, Response, River, START, SmtpServer, TlsMode, generate_text, make_post, make_posts,
};

/// Returns a river with one mute rule and two alert rules, after its first run.
fn create_alerting_river(smtp: &SmtpServer, settings: &str) -> River {
    let river = River::new(&format!("{}{settings}", smtp.format_settings()));
    river.add_rule("ads", "advert", "mute");
    river.add_rule("rare bird", "rare", "alert");
    river.add_rule("noisy", "post", "alert");
    river.add_feed("blog", &make_posts(1..=2), "");
    river.run_scheduled();
    river
}

#[test]
fn backlog_edits_and_muted_items_never_alert() {
    let smtp = SmtpServer::new();
    let river = create_alerting_river(&smtp, "[defaults]\nnotify = true");
    river.update_blog(&[make_post(1).with_body("Edited"), make_post(3).with_body("An advert")]);
    assert!(smtp.take_messages().is_empty());
    river.update_blog(&[make_post(4).with_title("Unruled")]);
    assert!(smtp.take_single_message().text.contains("riverlet set blog notify false"));
}

#[test]
fn a_capped_batch_is_shared_between_rules_and_its_overflow_is_not_sent_later() {
    let smtp = SmtpServer::new();
    let river = create_alerting_river(&smtp, "[alerts]\nmax = 5\n[site]\nurl = 'https://river.test/'");
    for arguments in [&["init", "-q"][..], &["remote", "add", "origin", "git@github.com:me/news.git"]] {
        assert!(
            std::process::Command::new("git")
                .current_dir(river.get_path(""))
                .args(arguments)
                .status()
                .unwrap()
                .success()
        );
    }
    river.update_blog(&[make_posts(4..=33), vec![make_post(3).with_title("A rare sight")]].concat());
    let mail = smtp.take_single_message();
    assert_eq!(
        (mail.subject.as_str(), mail.text.matches("http://blog.test/").count()),
        ("Riverlet: 31 alerts", 5)
    );
    for message in [
        "A rare sight",
        "A Blog",
        "Body of 3",
        "26 more from noisy",
        "#/search/rule%3A",
        "https://github.com/me/news/blob/HEAD/rules.toml#L5",
    ] {
        assert!(
            mail.text.contains(message) && html_escape::decode_html_entities(&mail.html).contains(message),
            "{message}: {}",
            mail.text
        );
    }
    assert!(
        mail.text.contains("riverlet rules disable 'rare bird'")
            && mail.raw.contains("Auto-Submitted: auto-generated")
    );
    river.force_next_run();
    assert!(smtp.take_messages().is_empty());
}

#[test]
fn at_most_one_message_is_sent_per_interval() {
    let smtp = SmtpServer::new();
    let river = create_alerting_river(&smtp, "[alerts]\nevery = '3h'");
    let sent_counts: Vec<_> =
        (3..=6).map(|last| river.update_blog(&make_posts(1..=last))["sent"].clone()).collect();
    assert_eq!(sent_counts, [1, 0, 0, 1]);
    assert_eq!(smtp.take_messages()[1].subject, "Riverlet: 3 alerts");
}

#[test]
fn a_failed_send_exits_3_and_is_retried_as_the_same_message() {
    let smtp = SmtpServer::new();
    let river = create_alerting_river(&smtp, "");
    smtp.reject_messages();
    river.server.publish_feed("/blog", &make_posts(1..=3));
    river.expect_failure(&["run", "--force"], 3, &["mail", "stays queued"]);
    assert!(river.site_contains("Post 3"));
    let rejected = smtp.take_single_message();
    smtp.accept_messages();
    river.update_blog(&make_posts(1..=4));
    let delivered = smtp.take_single_message();
    assert_eq!((delivered.id, delivered.text), (rejected.id.clone(), rejected.text));
    river.force_next_run();
    let next = smtp.take_single_message();
    assert!(next.id != rejected.id && next.text.contains("Post 4"));
}

#[test]
fn a_broken_feed_raises_one_alarm_until_it_recovers() {
    let smtp = SmtpServer::new();
    let river = create_alerting_river(&smtp, "");
    for _ in 0..2 {
        for response in [
            Response::with_body("<html>Parked"),
            Response::with_status(500),
            Response::with_body("<html>Still parked"),
        ] {
            river.server.set_response("/blog", response);
            river.force_next_run();
        }
        assert!(smtp.take_single_message().text.contains("A Blog is broken"));
        river.update_blog(&make_posts(1..=2));
    }
}

#[test]
fn hostile_and_oversized_items_give_a_small_escaped_mail() {
    let smtp = SmtpServer::new();
    let river = create_alerting_river(&smtp, "[alerts]\nmax = 500");
    let title = "<title><![CDATA[Post &lt;img src=x&gt;\r\nBcc: victim@evil.test]]></title>";
    river.update_blog(&[make_post(3).with_title("").with_extra_xml(title)]);
    let mail = smtp.take_single_message();
    assert!(
        !mail.raw.contains("\nBcc:") && !mail.html.contains("<img") && mail.subject.contains("Bcc: victim")
    );

    let oversized_posts: Vec<Post> = (4..400)
        .map(|number| {
            make_post(number)
                .with_title(format!("Post {}", "é\"".repeat(300)))
                .with_body(generate_text(number as u64, 99))
                .with_date(START + HOUR + number)
        })
        .collect();
    river.update_blog(&oversized_posts);
    let mail = smtp.take_single_message();
    assert!(mail.html.len() < 60_000 && mail.text.contains("more from noisy"), "{}", mail.html.len());
}

#[test]
fn mail_uses_tls_and_credentials_and_rejects_an_untrusted_certificate() {
    for (tls_mode, scheme, query) in
        [(TlsMode::Implicit, "smtps", ""), (TlsMode::StartTls, "smtp", "?tls=required")]
    {
        let smtp = SmtpServer::with_tls(tls_mode);
        let river = River::new(
            "[mail]\nsmtp = '${SMTP_URL}'\nfrom = 'River <river@me.test>'\nto = ['a@me.test', 'b@me.test']",
        );
        river.write_file(
            ".env",
            &format!("SMTP_URL={scheme}://me:pass%40word@127.0.0.1:{}{query}", smtp.port),
        );
        river.write_file("other.pem", &SmtpServer::with_tls(tls_mode).certificate_pem);
        river.write_file("server.pem", &smtp.certificate_pem);
        river.set_env("SSL_CERT_FILE", "other.pem");
        assert!(!river.expect_failure(&["notify", "--test"], 3, &["certificate"]).stderr.contains("pass"));
        // Only on Linux does `SSL_CERT_FILE` set the trusted certificates.
        if cfg!(target_os = "linux") {
            river.set_env("SSL_CERT_FILE", "server.pem");
            river.run_command(&["notify", "--test"]);
            let mail = smtp.take_single_message();
            assert_eq!((mail.credentials.as_deref(), mail.was_encrypted), (Some("me:pass@word"), true));
        }
    }
}
