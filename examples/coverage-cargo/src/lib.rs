pub fn days_in_year(year: u32) -> u32 {
    if year % 400 == 0 {
        return 366;
    }
    if year % 4 == 0 && year % 100 != 0 {
        366
    } else {
        365
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_fourth_year_is_longer() {
        assert_eq!(super::days_in_year(2023), 365);
        assert_eq!(super::days_in_year(2024), 366);
    }
}
