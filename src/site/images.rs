//! Publishes the stored images in `images/`.

use anyhow::Result;

use super::output::Output;
use super::size::Size;
use crate::store::Store;

#[derive(Default)]
pub struct PublishedImages {
    pub paths: Vec<String>,
    pub size: Size,
}

/// Writes the stored images, newest first, and stops at the first that does not fit within `budget`.
pub fn write_images(store: &Store, output: &Output, budget: Size) -> Result<PublishedImages> {
    let mut published = PublishedImages::default();
    for image in store.list_images()? {
        let size_with_image = published.size + Size::of_file(image.byte_count.into());
        if !size_with_image.fits_within(budget) {
            break;
        }
        published.paths.push(output.write_image(&image.name, || store.load_image(&image.name))?);
        published.size = size_with_image;
    }
    Ok(published)
}
