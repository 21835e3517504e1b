//! Dates and durations.

use crate::parser::date::{parse, parse_duration};

#[test]
fn equivalent_formats_give_the_same_timestamp() {
    let expected = "2018-12-03T21:03:00Z".parse::<jiff::Timestamp>().unwrap().as_second();
    for input in [
        "Mon, 03 Dec 2018 13:03:00 PST",
        "Fri, 3 Dec 18 23:03 CEST",
        "Tuesday, 04 December 2018 04:03:00 GMT+7",
        "Mon, 03 Dec 2018 21:03:00",
        "\n Mon 3 Dec 2018  22:03:00+0100 (CET)",
        "Mon, 03 Dec 2018 22:03:00 +0100 CET",
        "03-Dec-2018\u{a0}21:03:00\u{a0}UT",
        "03 Dec 18 2103 GMT",
        "Mon Dec  3 16:03:00 EST 2018",
        "Mon Dec 03 2018 22:03:00 GMT+0100 (Central European Time)",
        "December 3rd, 2018 at 9:03pm",
        "Dec. 4, 2018 12:03 a.m. MSK",
        "Mo, 03 Dez 2018 22:03:00 MEZ",
        "mar, 04 dic 2018 02:33:00 +05:30",
        "lun., 03 déc. 2018 21:03:00 Z",
        "3 декабря 2018 г. 21:03",
        "2018-12-03T21:03:00.999Z",
        "2018-12-03t16:03-05",
        "2018-12-03 21:03:00 +0000 UTC",
        "2018/12/3 21:03:00",
        "2018年12月3日 21:03",
        "03.12.2018 21:03",
        "20181203T210300Z",
        "1543870980",
        "1543870980000",
    ] {
        assert_eq!(parse(input), Some(expected), "{input}");
    }
}

#[test]
fn a_date_without_a_time_is_midnight() {
    for (input, expected) in [
        ("04 Okt 2027", "2027-10-04T00:00:00Z"),
        ("Mon, 04 Oct 2027 GMT", "2027-10-04T00:00:00Z"),
        ("2027-10-04", "2027-10-04T00:00:00Z"),
        ("2027-10-04+02:00", "2027-10-03T22:00:00Z"),
        ("2027-10-04-05:00", "2027-10-04T05:00:00Z"),
        ("10/24/2027", "2027-10-24T00:00:00Z"),
        ("24/10/2027", "2027-10-24T00:00:00Z"),
        ("20 July 1969", "1969-07-20T00:00:00Z"),
    ] {
        assert_eq!(parse(input), Some(expected.parse::<jiff::Timestamp>().unwrap().as_second()), "{input}");
    }
}

#[test]
fn ambiguous_invalid_and_placeholder_dates_are_rejected() {
    for input in [
        "",
        "yesterday",
        "2018",
        "01/02/2024",
        "31 Feb 2018 10:00:00 GMT",
        "03 Dec 2018 25:00:00 GMT",
        "03 Dec 2018 10:00:00 IST",
        "03 Dec 2018 10:00:00 +9900",
        "mar, 16 xyz 2022 10:00:00 GMT",
        "16 jui 2022",
        "Mon, 03 Dec 10:00:00 GMT",
        "Mon, 01 Jan 0001 00:00:00 +0000",
        "Thu, 01 Jan 1970 01:00:00 +0100",
    ] {
        assert_eq!(parse(input), None, "{input}");
    }
}

#[test]
fn durations_are_parsed_or_rejected() {
    for input in ["3723", " 62:03 ", "1:02:03.5", "1h 2m 3s", "PT1H2M3S"] {
        assert_eq!(parse_duration(input), Some(3723), "{input}");
    }
    for input in ["", "0", "-5", "NaN", "long", "99999999999999999999999999"] {
        assert_eq!(parse_duration(input), None, "{input}");
    }
}
