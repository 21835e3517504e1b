//! Listing image URLs, and rewriting them to stored copies.

use crate::domain::images::{list_image_urls, use_local_images};
use crate::domain::item::{Item, LocalImage};

fn create_item(content: &str) -> Item {
    let mut item = Item::default();
    item.post.entry.content = content.to_owned();
    item
}

#[test]
fn each_image_url_is_listed_once() {
    let mut item = create_item(
        r#"<img src="b?x&amp;y"><video src="clip" poster="c"><source src="clip"></video><img src="a"><img alt="d">"#,
    );
    item.post.entry.image = Some("a".to_owned());
    assert_eq!(list_image_urls(&item), ["a", "b?x&y", "c"]);
}

#[test]
fn only_stored_images_remain() {
    let cases = [
        (
            r#"<img alt="&quot;>" src="a?x&amp;y" width="2">"#,
            r#"<img alt="&quot;>" src="r&amp;d/images/a.png" width="2">"#,
        ),
        (r#"<p>1 &lt; 2<img src="missing" alt="b">é</p>"#, "<p>1 &lt; 2é</p>"),
        (
            r#"<picture><source srcset="b 2x"><img src="a?x&amp;y" srcset="b 2x" sizes="9px"></picture>"#,
            r#"<picture><img src="r&amp;d/images/a.png"></picture>"#,
        ),
        (
            r#"<video poster="a?x&amp;y" controls=""></video>"#,
            r#"<video poster="r&amp;d/images/a.png" controls=""></video>"#,
        ),
        (
            r#"<video poster="missing"><source src="clip">Text</video>"#,
            r#"<video><source src="clip">Text</video>"#,
        ),
    ];
    for (content, expected) in cases {
        let mut item = create_item(content);
        assert_eq!(use_local_images(item.clone(), "r&d/"), item, "the item does not use local images");
        item.images = Some(vec![LocalImage { url: "a?x&y".to_owned(), name: "a.png".to_owned() }]);
        assert_eq!(use_local_images(item, "r&d/").post.entry.content, expected);
    }
}
